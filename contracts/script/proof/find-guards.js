// Finds the guards in Solidity sources, and rewrites the sources so that any one guard can be removed at run time.
//
// In code that a transaction can reach, a guard is:
// - each `||` alternative in the condition of an `if` that reverts or returns early;
// - each operand of `&&` or `||` in a value that is returned or named;
// - each statement that only calls something, or that writes to storage.
import solc from "solc";

const SWITCH_PATH = "src/GuardSwitch.sol";

/** The `block.prevrandao` under which nothing is removed, and each guard logs its id whenever it makes a difference. */
export const SURVEY = 1_000_000;

// Guards sit in pure functions too, so the switch is passed off as pure.
const SWITCH = `// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

function readSwitch(uint256 id) view returns (bool) {
    if (block.prevrandao != ${SURVEY}) return block.prevrandao == id;
    (bool ok,) = 0x000000000000000000636F6e736F6c652e6c6f67.staticcall(abi.encodeWithSignature("log(uint256)", id));
    return !ok;
}

function isRemoved(uint256 id) pure returns (bool) {
    function(uint256) view returns (bool) read = readSwitch;
    function(uint256) pure returns (bool) pureRead;
    assembly { pureRead := read }
    return pureRead(id);
}
`;

function parse(sources) {
  const { sources: parsed, errors = [] } = JSON.parse(
    solc.compile(
      JSON.stringify({
        language: "Solidity",
        sources: Object.fromEntries(Object.entries(sources).map(([path, content]) => [path, { content }])),
        settings: { stopAfter: "parsing", outputSelection: { "*": { "": ["ast"] } } },
      }),
    ),
  );
  const error = errors.find(({ severity }) => severity === "error");
  if (error) throw new Error(error.formattedMessage);
  return parsed;
}

function* nodesIn(node) {
  if (node === null || typeof node !== "object") return;
  if (node.nodeType) yield node;
  for (const child of Object.values(node)) yield* nodesIn(child);
}

const nameOf = (node) => node.memberName ?? node.name;
const calleeOf = (statement) => statement.expression?.nodeType === "FunctionCall" && statement.expression.expression;
const lastOf = (statement) => (statement.statements ? statement.statements.at(-1) : statement);

/** Adds names until `names` holds every one that `more` yields. Functions are told apart by name alone. */
function closure(names, more) {
  for (let size = -1; size !== names.size; ) {
    size = names.size;
    for (const name of more(names)) names.add(name);
  }
  return names;
}

function reachable(functions) {
  // A token moves money on the answer of `isValidSignature`, though that is only a view.
  const isEntry = ({ name, visibility, stateMutability }) =>
    name === "isValidSignature" ||
    (["external", "public"].includes(visibility) && !["view", "pure"].includes(stateMutability));
  const entries = functions.filter((fn) => fn.kind !== "constructor" && isEntry(fn));
  const mentions = (fn) => [...nodesIn(fn.body)].map(nameOf).filter(Boolean);
  const names = closure(new Set(entries.flatMap(mentions)), (known) =>
    functions.filter((fn) => known.has(fn.name)).flatMap(mentions),
  );
  return functions.filter((fn) => entries.includes(fn) || names.has(fn.name));
}

const reverts = (statement, reverting) =>
  statement?.nodeType === "RevertStatement" || reverting.has(nameOf((statement && calleeOf(statement)) || {}));

function revertingNames(functions) {
  const neverReturns = (fn, known) =>
    reverts(lastOf(fn.body), known) && ![...nodesIn(fn.body)].some(({ nodeType }) => nodeType === "Return");
  return closure(new Set(["bubbleUpRevert"]), (known) =>
    functions.filter((fn) => neverReturns(fn, known)).map(({ name }) => name),
  );
}

/** The operands under any of `operators`, each with the operator that joins it to the rest. */
function operands(node, operators, joinedBy) {
  const inner = node.nodeType === "TupleExpression" && node.components.length === 1 ? node.components[0] : node;
  if (!operators.includes(inner.operator)) return joinedBy ? [{ node, joinedBy }] : [];
  return [inner.leftExpression, inner.rightExpression].flatMap((side) => operands(side, operators, inner.operator));
}

/** Whether what is assigned is in storage. `stored` names the state variables and the pointers to them. */
function isStored(target, stored) {
  if (!target) return false;
  if (target.components) return target.components.some((component) => isStored(component, stored));
  return stored.has(target.name) || isStored(target.baseExpression ?? target.expression, stored);
}

const writesState = ({ leftHandSide, subExpression }, stored) => isStored(leftHandSide ?? subExpression, stored);

function* guardsIn(fn, reverting, stateVariables) {
  const pointers = [...nodesIn(fn)].filter(({ storageLocation }) => storageLocation === "storage");
  const stored = new Set([...stateVariables, ...pointers.map(nameOf)]);
  const denials = new Set();
  for (const node of nodesIn(fn.body)) {
    if (node.nodeType === "IfStatement") {
      const last = lastOf(node.trueBody);
      if (last.nodeType !== "Return" && !reverts(last, reverting)) continue;
      denials.add(last);
      yield* operands(node.condition, ["||"], "||");
    } else if (node.nodeType === "ExpressionStatement" && !denials.has(node)) {
      if (calleeOf(node) || writesState(node.expression, stored)) yield { node };
    }
    const value = node.nodeType === "Return" ? node.expression : (node.initialValue ?? node.rightHandSide);
    if (value) yield* operands(value, ["&&", "||"]);
  }
}

/** The text that goes before and after a guard. */
function switchAround({ joinedBy }, id) {
  if (joinedBy === "||") return ["((", `) && !isRemoved(${id}))`];
  if (joinedBy === "&&") return ["((", `) || isRemoved(${id}))`];
  return [`{ if (!isRemoved(${id})) `, " }"];
}

/**
 * Takes sources by path. Returns them rewritten, and the guards as `{ id, path, line, name }`. The guard whose id is
 * `block.prevrandao` is as good as deleted.
 */
export function instrument(sources) {
  const nodes = Object.entries(parse(sources)).flatMap(([path, { ast }]) =>
    [...nodesIn(ast)].map((node) => ({ ...node, path })),
  );
  const functions = nodes.filter(({ nodeType, body }) => nodeType === "FunctionDefinition" && body);
  const stateVariables = new Set(
    nodes
      .filter(({ nodeType }) => nodeType === "ContractDefinition")
      .flatMap((contract) => contract.nodes.filter(({ nodeType }) => nodeType === "VariableDeclaration").map(nameOf)),
  );
  const reverting = revertingNames(functions);
  const reached = reachable(functions);

  const guards = [];
  const rewritten = { [SWITCH_PATH]: SWITCH };
  for (const [path, source] of Object.entries(sources)) {
    // The compiler's offsets count bytes.
    const bytes = Buffer.from(source);
    const insertions = [];
    for (const fn of reached.filter((candidate) => candidate.path === path)) {
      for (const guard of guardsIn(fn, reverting, stateVariables)) {
        const [start, length] = guard.node.src.split(":").map(Number);
        const text = bytes.toString("utf8", start, start + length).replace(/\s+/g, " ");
        const line = bytes.toString("utf8", 0, start).split("\n").length;
        const id = guards.length + 1;
        guards.push({ id, path, line, name: `${fn.name || fn.kind}: ${text}` });
        const [before, after] = switchAround(guard, id);
        const end = guard.joinedBy ? start + length : bytes.indexOf(";", start + length) + 1;
        insertions.push([start, before], [end, after]);
      }
    }
    let copied = 0;
    rewritten[path] = "";
    for (const [offset, text] of insertions.sort(([a], [b]) => a - b)) {
      rewritten[path] += bytes.toString("utf8", copied, offset) + text;
      copied = offset;
    }
    rewritten[path] += `${bytes.toString("utf8", copied)}\nimport {isRemoved} from "${SWITCH_PATH}";\n`;
  }
  return { rewritten, guards };
}
