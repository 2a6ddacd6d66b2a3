// The patch as the host edits it. Values that change every frame are kept beside the document, so
// that setting one costs the same in any patch, and are written into it only when it is needed.
#pragma once

#include <functional>

#include "core/text.hpp"
#include "patch/inputs.hpp"
#include "patch/patch.hpp"

namespace heddle {

class Editor {
 public:
  struct Value {
    Scalar scalar;
    bool edited = false;  // Since the last commit.
    bool unsaved = false;
  };
  using Entry = TextMap<Value>::value_type;
  using Renames = std::vector<std::pair<std::string, std::string>>;

  const Patch& patch();
  // `edit` says whether it changed the patch.
  void change(const std::function<bool(Patch&)>& edit);
  void replace(Patch patch);
  void rename_block(std::string_view path, const std::string& name);
  void set_port(std::string_view path, std::string_view port, Json value);

  void set_value(std::string_view key, Type type, const void* element);
  // False if `key` is a buffer input.
  bool set_value(std::string_view key, const Json& json);

  // Throws unless the patch has a buffer input of that name.
  const InputSpec& buffer_input(std::string_view name);

  bool structure_edited() const { return structure_edited_; }
  const std::vector<Entry*>& edited_values() const { return edited_; }
  const Renames& renames() const { return renames_; }
  // Gives the blocks that were renamed since the last commit.
  Renames finish_commit();

 private:
  Entry* find_value(std::string_view key);
  void note(Entry& entry, const Scalar& scalar);
  void note_structure();

  Patch patch_;
  TextMap<Value> values_;
  TextMap<InputSpec> specs_;
  std::vector<Entry*> edited_;
  Renames renames_;
  bool any_unsaved_ = false;
  bool structure_edited_ = true;
};

}  // namespace heddle
