import type { Schemas } from "../api/types";

type AttachedFile = Schemas["AttachedFile"];

const MAX_FILES = 8;
const MAX_BYTES = 20 * 2 ** 20; // in Base64, within the 32 MB of a request

export async function attached(files: File[]): Promise<AttachedFile[]> {
  if (files.length > MAX_FILES || files.reduce((bytes, { size }) => bytes + size, 0) > MAX_BYTES) {
    throw new Error(`A message takes up to ${MAX_FILES} files, of ${MAX_BYTES >> 20} MB together.`);
  }
  return Promise.all(files.map(encoded));
}

async function encoded(file: File): Promise<AttachedFile> {
  try {
    return { name: file.name, data: new Uint8Array(await file.arrayBuffer()).toBase64() };
  } catch {
    throw new Error(`${file.name} cannot be read. Is it a folder?`);
  }
}
