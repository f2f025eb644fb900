import type { V1LabelSelector } from "@kubernetes/client-node";

export type Labels = Record<string, string>;

export function selects({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector = {}, labels: Labels): boolean {
  const given = new Map(Object.entries(labels));
  return (
    Object.entries(matchLabels).every(([key, value]) => given.get(key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const isListed = values.some((value) => value === given.get(key));
      return { In: isListed, NotIn: !isListed, Exists: given.has(key), DoesNotExist: !given.has(key) }[operator];
    })
  );
}

/** Whether all that the selector can select has this label. */
export function requires(selector: V1LabelSelector | undefined, key: string, value: string): boolean {
  const { matchLabels = {}, matchExpressions = [] } = selector ?? {};
  return (
    matchLabels[key] === value ||
    matchExpressions.some(
      (each) => each.key === key && each.operator === "In" && each.values?.every((listed) => listed === value),
    )
  );
}
