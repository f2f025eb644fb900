export type Classifier = (context: never) => unknown;
export type Analyzer = (context: never) => unknown;

/** The part of a plugins module that triage reads. */
export interface TriagePlugins {
  classifiers?: Record<string, Classifier>;
  analyzers?: Record<string, Analyzer>;
}
