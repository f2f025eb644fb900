import { describe, expect, it, vi } from "vitest";
import { endOf } from "./pod-status.ts";
import { waitForStart } from "./wait-for-start.ts";

const pod = (name, state, status = {}, metadata = {}) => ({
  metadata,
  spec: { containers: [{ name, image: "registry.test/a" }] },
  status: {
    podIP: "192.0.2.3",
    containerStatuses: [{ name, state, containerID: state.waiting ? undefined : "c://1" }],
    ...status,
  },
});
const KILLED = { terminated: { exitCode: 137, reason: "Error" } };
const DRAINED = { conditions: [{ type: "DisruptionTarget", status: "True", reason: "EvictionByEvictionAPI" }] };

it.each([
  [pod("agent", { running: {} }), undefined],
  [pod("agent", { terminated: { exitCode: 3, message: "All cases passed." } }), "it exited with code 3"],
  [pod("agent", { terminated: { exitCode: 137, reason: "OOMKilled" } }), "it ran out of memory (OOMKilled)"],
  [pod("agent", KILLED, { reason: "DeadlineExceeded" }), "its pod passed its deadline (DeadlineExceeded)"],
  [
    pod("agent", KILLED, { reason: "Evicted", message: "Too much\nstorage." }),
    "its pod was evicted (Too much storage.)",
  ],
  [
    pod("agent", { running: {} }, DRAINED, { deletionTimestamp: new Date() }),
    "its pod was evicted (EvictionByEvictionAPI)",
  ],
  [pod("agent", { running: {} }, {}, { deletionTimestamp: new Date() }), "its pod was deleted"],
  [{ status: { phase: "Failed", reason: "OutOfcpu" } }, "its pod ended (OutOfcpu)"],
  [undefined, "its pod was deleted"],
])("says how a pod ended (%#)", (given, expected) => {
  expect(endOf(given, "agent")).toBe(expected);
});

describe("waiting for a container", () => {
  const wait = (container, readPod) =>
    waitForStart({ namespace: "runs", readPod }, "p", container, new AbortController().signal);

  it.each([
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "CreateContainerConfigError",
    "CreateContainerError",
  ])("fails at the first sight of %s", async (reason) => {
    const readPod = vi.fn(async () => pod("agent", { waiting: { reason, message: "why" } }));
    await expect(wait("agent", readPod)).rejects.toThrow(
      new RegExp(`the image registry.test/a cannot be .*${reason}: why`),
    );
    expect(readPod).toHaveBeenCalledOnce();
  });

  it("hands back an agent that has ended, and blames the helper image for a probe that has", async () => {
    expect(await wait("agent", async () => pod("agent", KILLED))).toEqual(pod("agent", KILLED));
    await expect(wait("probe", async () => pod("probe", KILLED))).rejects.toThrow(/code 137.*--helper-image/);
  });

  it("gives up on a pod that stays unschedulable", async ({ onTestFinished }) => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => vi.useRealTimers());
    const readPod = async () => {
      vi.advanceTimersByTime(6000);
      return {
        status: { conditions: [{ type: "PodScheduled", reason: "Unschedulable", message: "Insufficient cpu." }] },
      };
    };
    await expect(wait("probe", readPod)).rejects.toThrow("cannot be scheduled (Insufficient cpu.)");
  });
});
