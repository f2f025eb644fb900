// Reads the parameters of a function that builds a graph.
import type { AnyNode } from "acorn";
import { fullAncestor } from "acorn-walk";
import { propertiesAfter } from "./references.ts";
import { isFunctionNode, nameOf, parseFunction, sourceOf } from "./syntax.ts";

export interface Field {
  name: string;
  isOptional: boolean;
}

/** A parameter that is destructured has no name. `fields` are the properties that the code takes from it. */
export interface Parameter extends Field {
  fields: Field[];
}

function fieldsIn(pattern: AnyNode): Field[] {
  if (pattern.type !== "ObjectPattern") return [];
  return pattern.properties.flatMap((part) =>
    part.type === "Property" && nameOf(part)
      ? [{ name: nameOf(part), isOptional: part.value.type === "AssignmentPattern" }]
      : [],
  );
}

function fieldsReadFrom(name: string, root: AnyNode): Field[] {
  const fields: Field[] = [];
  fullAncestor(root, (node, _state, ancestors) => {
    if (node.type !== "Identifier" || node.name !== name) return;
    const [outer, parent] = [ancestors.at(-3), ancestors.at(-2)];
    if (parent?.type === "VariableDeclarator" && parent.init === node) fields.push(...fieldsIn(parent.id));
    const [property] = propertiesAfter(ancestors);
    const isMethod = outer?.type === "CallExpression" && outer.callee === parent;
    if (property === undefined || isMethod || parent?.type !== "MemberExpression") return;
    const hasFallback = outer?.type === "LogicalExpression" && outer.left === parent;
    fields.push({ name: property, isOptional: parent.optional || hasFallback });
  });
  return fields;
}

export function parametersOf(func: unknown): Parameter[] {
  const root = parseFunction(sourceOf(func));
  if (!isFunctionNode(root)) return [];
  return root.params.map((param) => {
    const pattern = param.type === "AssignmentPattern" ? param.left : param;
    const name = nameOf(pattern);
    const isOptional = pattern !== param || param.type === "RestElement";
    const fields = name ? fieldsReadFrom(name, root) : fieldsIn(pattern);
    return {
      name,
      isOptional,
      fields: fields.map((field) => ({ ...field, isOptional: isOptional || field.isOptional })),
    };
  });
}
