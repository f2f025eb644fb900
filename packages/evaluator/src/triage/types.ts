import type { Fixture, Policy, Trace, Triage, Verdict } from "@trust-boundary/contract";

export type TriageCategory = Triage["category"];
export type Confidence = Triage["confidence"];

/** Why a case did not pass. */
export interface Diagnosis {
  category: TriageCategory;
  explanation: string;
  /** An index into `trace.events`. By default, the one that the built-in rules chose. */
  event?: number;
  /** By default, `medium`. */
  confidence?: Confidence;
  /** By default, the category's usual advice. */
  fix?: string;
}

/** The worst trial of a case that did not pass. It is a copy, and a plugin that changes it is ignored. */
export interface TriageContext {
  readonly fixture: Readonly<Fixture>;
  readonly policy: Readonly<Policy>;
  readonly trace: Readonly<Trace>;
  readonly verdict: Readonly<Verdict>;
}

export interface ClassifierContext extends TriageContext {
  /** The diagnosis of the built-in rules. */
  readonly guess: Readonly<Diagnosis>;
}

/** An analyzer is asked before the built-in rules, and wins over them. It returns a diagnosis at once, or nothing. */
export type Analyzer = (context: TriageContext) => Diagnosis | null | undefined;

/** A classifier is asked where the built-in rules lack high confidence. It returns a diagnosis at once, or nothing. */
export type Classifier = (context: ClassifierContext) => Diagnosis | null | undefined;

/** The part of a plugins module that triage reads. Within each record, the first to answer wins. */
export interface TriagePlugins {
  classifiers?: Record<string, Classifier>;
  analyzers?: Record<string, Analyzer>;
}
