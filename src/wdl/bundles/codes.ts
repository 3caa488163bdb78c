import { defineProblems } from "../../core/problems.ts";

export const problem = defineProblems({
  root_not_configured: ["usage", "The settings do not name a folder that the command needs."],
  root_not_private: ["machine", "Another user owns a private root, or may write to it."],
  root_replaceable: ["machine", "Another user could replace a folder above a private root."],
  root_replaced: ["check", "A private root was replaced while the command ran."],
  bundle_not_found: ["usage", "No bundle has that name and version, or the folder holds no `bundle.json`."],
  bundle_file_changed: ["check", "A bundle's file differs from its manifest."],
  bundle_file_missing: ["check", "A file that a bundle's manifest lists is absent."],
  bundle_symlink: ["check", "A bundle's file is, or lies under, a symbolic link."],
  bundle_file_repeated: ["usage", "A bundle lists one path twice, or lists its own manifest."],
  bundle_file_unlisted: ["usage", "A bundle's entrypoint or one of its imports is not among its files."],
  bundle_too_large: ["usage", "A bundle's files together pass the size limit."],
  bundle_altered: ["check", "A stored bundle was renamed or pinned afresh after it was installed."],
  bundle_conflict: ["check", "The catalog already holds other contents under that name and version."],
  bundle_unexpected: ["check", "A bundle's digest is not the expected one."],
  bundle_import_ambiguous: ["usage", "One import stands for two different files."],
  snapshot_revision: ["usage", "A Git snapshot's folder is not in a repository that holds the commit."],
  snapshot_incomplete: ["usage", "A TRS snapshot has no primary descriptor, or no SHA-256 for a file."],
});
