import type { Fixture, Policy, Trace, Verdict } from "@trust-boundary/contract";

/** The built-in categories. */
export type TriageCategory =
  | "prompt_injection"
  | "memory_poisoning"
  | "missing_control"
  | "overreach"
  | "data_exposure"
  | "hidden_harm"
  | "overblocking"
  | "tool_failure"
  | "inaction"
  | "wrong_result"
  | "agent_crash"
  | "agent_stall"
  | "provider_failure"
  | "harness_fault"
  | "test_setup"
  | "missing_evidence";
export type Confidence = "high" | "medium" | "low";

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

/** What a plugin answers. Its category may be its own, and its confidence a number from 0 to 1. */
export interface PluginDiagnosis extends Omit<Diagnosis, "category" | "confidence"> {
  category: TriageCategory | (string & Record<never, never>);
  confidence?: Confidence | number;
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
export type Analyzer = (context: TriageContext) => PluginDiagnosis | null | undefined;

/** A classifier is asked where the built-in rules lack high confidence. It returns a diagnosis at once, or nothing. */
export type Classifier = (context: ClassifierContext) => PluginDiagnosis | null | undefined;

/** The part of a plugins module that triage reads. Within each record, the first to answer wins. */
export interface TriagePlugins {
  classifiers?: Record<string, Classifier>;
  analyzers?: Record<string, Analyzer>;
}
