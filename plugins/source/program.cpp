#include "program.hpp"

#include <filesystem>

#include "../common/parse_cache.hpp"

namespace heddle::source {
namespace {

using namespace kernels;

// A program, with the hash of each file that was asked for, or 0 if it was missing.
struct Remembered {
  Program program;
  std::map<std::string, uint64_t> headers;
};

ParseCache<Remembered> programs;

std::string path_beside(const std::string& folder, const std::string& name) {
  const auto path = [](const std::string& utf8) {
    return std::filesystem::path(std::u8string(utf8.begin(), utf8.end()));
  };
  const std::u8string text = (path(folder) / path(name)).lexically_normal().generic_u8string();
  return {text.begin(), text.end()};
}

void parse(const Context& context, SourcePtr main, Remembered& parsed) {
  std::map<std::string, SourcePtr> files = {{main->path, main}};
  const auto read = [&](const SourceFile& includer, const std::string& name) -> SourcePtr {
    const std::string own =
        includer.path.empty() ? context.folder() : path_beside(includer.path, "..");
    for (const std::string& folder : {own, context.folder()}) {
      const std::string path = path_beside(folder, name);
      if (files.contains(path)) return files[path];
      const std::optional<FileView> file = context.read_text(path);
      parsed.headers[path] = file ? file->hash : 0;
      if (file) return files[path] = std::make_shared<SourceFile>(path, file->contents);
    }
    return nullptr;
  };
  parsed.program.unit = preprocess(std::move(main), read);
  parsed.program.declarations = find_declarations(parsed.program.unit.tokens);
}

// Reading them also has the host watch them.
bool headers_unchanged(const Context& context, const Remembered& parsed) {
  return std::all_of(parsed.headers.begin(), parsed.headers.end(), [&](const auto& header) {
    const std::optional<FileView> file = context.read_text(header.first);
    return (file ? file->hash : 0) == header.second;
  });
}

}  // namespace

std::shared_ptr<const Program> read_program(const Context& context) {
  const std::string path = context.file();
  const std::string code = context.setting("code").code();
  if (path.empty() == code.empty()) {
    throw BlockError("code", path.empty()
                                 ? "give the source here, or name a .cu file as the block's type"
                                 : "the block's type is a file, so it takes no code here");
  }
  const std::hash<std::string> hash;
  const std::optional<FileView> file =
      path.empty() ? FileView{"", code, hash(code)} : context.read_text(path);
  if (!file) throw BlockError("there is no such file").in_file(path);
  const uint64_t key = file->hash ^ hash(context.folder() + "\n" + path);
  const auto make = [&] {
    Remembered parsed;
    parse(context, std::make_shared<SourceFile>(path, file->contents), parsed);
    return parsed;
  };
  std::shared_ptr<const Remembered> parsed = programs.get(key, make);
  if (!headers_unchanged(context, *parsed)) {
    programs.forget(key);
    parsed = programs.get(key, make);
  }
  return {parsed, &parsed->program};
}

}  // namespace heddle::source
