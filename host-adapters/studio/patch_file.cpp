#include "patch_file.hpp"

#include "assets.hpp"
#include "knobs.hpp"

namespace heddle::studio {
namespace {

std::string without_knob_values(const std::string& text) {
  const Json patch = Json::parse(text);
  std::string rest;
  for (const auto& [section, json] : patch.members()) {
    if (section != "inputs") rest += section + json.source();
  }
  for (const auto& [name, input] : patch["inputs"].members()) {
    rest += Json::quote(name);
    for (const auto& [field, json] : input.members())
      rest += field + (field == "value" ? "" : json.source());
  }
  return rest;
}

// A knob that the file still gives the same value stays where it was turned to.
void keep_turned_knobs(host::Engine& engine, const Json& saved, const Knobs& turned) {
  for (const auto& [name, input] : Json::parse(engine.save_text())["inputs"].members()) {
    const Json before = saved["inputs"][name.c_str()];
    const auto value = turned.find(name);
    if (value != turned.end() && input["value"].source() == before["value"].source() &&
        input["type"].source() == before["type"].source())
      engine.set_value_json(name.c_str(), value->second.c_str());
  }
}

std::filesystem::path free_backup_name(const std::string& patch) {
  for (int attempt = 1;; ++attempt) {
    std::filesystem::path file = cli::to_path(patch);
    file.replace_extension(".unsaved" + (attempt > 1 ? std::to_string(attempt) : "") + ".json");
    if (!std::filesystem::exists(file)) return file;
  }
}

}  // namespace

// The document may differ from the start, by the values given with --in.
PatchFile::PatchFile(Document& document) : document_(document) {
  agree_on(read());
  const std::string& path = document_.path();
  document_.engine().load_file(path.c_str());
  saved_text_ = document_.engine().save_text();
  document_.engine().load_text(document_.text().c_str(), path.c_str());
}

std::optional<std::string> PatchFile::read() const {
  return read_file(cli::to_path(document_.path()));
}

void PatchFile::agree_on(std::optional<std::string> bytes) {
  missing_ = !bytes;
  known_bytes_ = std::move(bytes);
  refused_bytes_.reset();
  fault_.clear();
}

bool PatchFile::only_knobs_differ() const {
  return document_.text() == saved_text_ ||
         without_knob_values(document_.text()) == without_knob_values(saved_text_);
}

bool PatchFile::follow() {
  const std::optional<std::string> bytes = read();
  // An editor may still be writing, so a change counts once it has been seen twice.
  if (std::exchange(seen_bytes_, bytes) != bytes) return false;
  missing_ = !bytes;
  if (missing_ || bytes == refused_bytes_) return false;
  if (bytes == known_bytes_) {
    agree_on(bytes);
    return false;
  }
  refused_bytes_ = bytes;
  fault_.clear();
  if (!only_knobs_differ()) return false;
  try {
    load(*bytes, true);
    return true;
  } catch (const HostError& error) {
    fault_ = error.what();
    return false;
  }
}

void PatchFile::load(const std::string& bytes, bool keep_knobs) {
  host::Engine& engine = document_.engine();
  std::string loaded;
  document_.change([&] {
    engine.load_file(document_.path().c_str());
    loaded = engine.save_text();
    if (keep_knobs) keep_turned_knobs(engine, Json::parse(saved_text_), knobs_of(document_.text()));
  });
  saved_text_ = std::move(loaded);
  agree_on(bytes);
}

void PatchFile::revert() { load(read().value_or(""), false); }

void PatchFile::save(bool overwrite) {
  const std::optional<std::string> bytes = read();
  if (bytes && bytes != known_bytes_ && !(overwrite && bytes == refused_bytes_)) {
    refused_bytes_ = bytes;
    throw cli::Failure("the patch was not saved, because its file has changed on disk");
  }
  document_.engine().save_file(document_.path().c_str());
  saved_text_ = document_.text();
  agree_on(read());
}

void PatchFile::update_backup() {
  if (!missing_ && only_knobs_differ()) {
    if (!backup_.empty()) std::filesystem::remove(backup_);
    return backup_.clear();
  }
  if (document_.text() == backup_text_ && std::filesystem::exists(backup_)) return;
  const std::filesystem::path file = backup_.empty() ? free_backup_name(document_.path()) : backup_;
  document_.engine().save_file(cli::to_utf8(file).c_str());
  backup_ = file;
  backup_text_ = document_.text();
}

void PatchFile::back_up() {
  try {
    update_backup();
    backup_failed_ = false;
  } catch (const std::runtime_error& error) {
    if (!std::exchange(backup_failed_, true))
      cli::complain(std::string("unsaved edits have no copy on disk: ") + error.what());
  }
}

std::optional<std::string> PatchFile::rescue() {
  missing_ = !read();
  update_backup();
  return backup_.empty() ? std::nullopt : std::optional(cli::to_utf8(backup_));
}

}  // namespace heddle::studio
