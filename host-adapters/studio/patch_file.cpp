#include "patch_file.hpp"

#include "assets.hpp"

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
void keep_turned_knobs(host::Engine& engine, const Json& saved, const Json& turned) {
  for (const auto& [name, input] : Json::parse(engine.save_text())["inputs"].members()) {
    const Json before = saved["inputs"][name.c_str()];
    const Json value = turned["inputs"][name.c_str()]["value"];
    if (value && input["value"].source() == before["value"].source() &&
        input["type"].source() == before["type"].source())
      engine.set_value_json(name.c_str(), value.text().c_str());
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
  known_bytes_ = std::move(bytes);
  refused_bytes_.reset();
  fault_.clear();
}

bool PatchFile::only_knobs_differ() const {
  return without_knob_values(document_.text()) == without_knob_values(saved_text_);
}

bool PatchFile::follow() {
  const std::optional<std::string> bytes = read();
  // An editor may still be writing, so a change counts once it has been seen twice.
  if (std::exchange(seen_bytes_, bytes) != bytes || !bytes || bytes == refused_bytes_) return false;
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
    if (keep_knobs)
      keep_turned_knobs(engine, Json::parse(saved_text_), Json::parse(document_.text()));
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

std::optional<std::string> PatchFile::rescue() {
  if (only_knobs_differ()) return std::nullopt;
  for (int attempt = 1;; ++attempt) {
    std::filesystem::path file = cli::to_path(document_.path());
    file.replace_extension(".unsaved" + (attempt > 1 ? std::to_string(attempt) : "") + ".json");
    if (std::filesystem::exists(file)) continue;
    document_.engine().save_file(cli::to_utf8(file).c_str());
    return cli::to_utf8(file);
  }
}

}  // namespace heddle::studio
