// Keeps the document and its file in step, and lets neither overwrite the other unasked.
#pragma once

#include <filesystem>

#include "document.hpp"

namespace heddle::studio {

class PatchFile {
 public:
  explicit PatchFile(Document& document);

  bool has_unsaved_edits() const { return missing_ || document_.text() != saved_text_; }
  // Whether the file holds an outside change that the document does not.
  bool in_conflict() const { return refused_bytes_.has_value(); }
  // Why the changed file could not be loaded, if that is the conflict's cause.
  const std::string& fault() const { return fault_; }

  // Loads an outside change, unless that would lose edits. Says whether it did.
  bool follow();
  // Takes the file's version, as a step of undo.
  void revert();
  // `overwrite` covers only the outside change that in_conflict() has announced.
  void save(bool overwrite);
  // Keeps unsaved edits other than turned knobs in one file beside the patch, and removes it when
  // there are none. It complains once if it cannot.
  void back_up();
  // The same, at the end: it throws if it cannot, and returns that file's name.
  std::optional<std::string> rescue();

 private:
  void load(const std::string& bytes, bool keep_knobs);
  void agree_on(std::optional<std::string> bytes);
  void update_backup();
  bool only_knobs_differ() const;
  std::optional<std::string> read() const;

  Document& document_;
  std::string saved_text_;                    // The file, as the document would spell it.
  std::optional<std::string> known_bytes_;    // as last loaded or saved
  std::optional<std::string> seen_bytes_;     // at the last look
  std::optional<std::string> refused_bytes_;  // the outside change that is in conflict
  std::string fault_;
  bool missing_ = false;  // The file was deleted or moved.
  std::filesystem::path backup_;
  std::string backup_text_;
  bool backup_failed_ = false;
};

}  // namespace heddle::studio
