import { ATTACHMENTS_PATH, type UploadView } from "@lazy/core/attachments/views";
import { type ErrorBody, LazyError } from "@lazy/core/errors";

type Watch = { signal: AbortSignal; onProgress(share: number): void };

/** `fetch` tells nothing of an upload's progress. */
export function uploadFile(project: string, file: File, { signal, onProgress }: Watch): Promise<UploadView> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", `${ATTACHMENTS_PATH}?${new URLSearchParams({ project, name: file.name })}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      if (request.status === 200 && request.response) return resolve(request.response);
      const cause = request.status
        ? `A proxy before Lazy answered ${request.status}. Ask the operator to let larger requests through.`
        : "Check your connection and that the file is still there, then attach it again.";
      const { code, message }: ErrorBody = request.response?.error ?? {
        code: "internal",
        message: `${file.name} was not attached. ${cause}`,
      };
      reject(new LazyError(code, message));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}
