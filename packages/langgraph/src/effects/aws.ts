// The AWS SDK checks the responses of S3 and SQS in ways that reading fields does not show: by XML, and by checksums.
import { createHash } from "node:crypto";
import type { StandIn } from "./stand-in.ts";

const S3_HOST = /(^|\.)s3[.-]([\w-]+\.)?amazonaws\.com$/;

function md5(text: unknown): string {
  return createHash("md5").update(String(text)).digest("hex");
}

/** A bucket seems to hold one object. */
function bodyFromS3({ method, url }: Request, standIn: StandIn): string {
  if (method !== "GET") return "";
  if (!new URL(url).searchParams.has("list-type")) return standIn.text();
  const item = "<Contents><Key>item.txt</Key><Size>1</Size></Contents>";
  return `<ListBucketResult><IsTruncated>false</IsTruncated>${item}</ListBucketResult>`;
}

/** Undefined if the usual stand-in will do. `sent` is the request's body. */
export function bodyFromAws(request: Request, sent: unknown, standIn: StandIn): string | undefined {
  if (S3_HOST.test(new URL(request.url).hostname)) return bodyFromS3(request, standIn);
  const target = request.headers.get("x-amz-target");
  if (target === "AmazonSQS.SendMessage")
    return JSON.stringify({ MessageId: "1", MD5OfMessageBody: md5(Object(sent).MessageBody) });
  if (target !== "AmazonSQS.ReceiveMessage") return undefined;
  const Body = standIn.text();
  const message = { MessageId: "1", ReceiptHandle: "K-1", Body, MD5OfBody: md5(Body) };
  return JSON.stringify({ Messages: standIn.isEmpty ? [] : [message] });
}
