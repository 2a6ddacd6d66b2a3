#include "assets.hpp"

#include <fstream>
#include <sstream>

#include "command.hpp"
#include "platform.hpp"
#include "text.hpp"

namespace heddle::studio {
namespace {

constexpr std::pair<const char*, const char*> page_files[] = {
    {"index.html", "text/html; charset=utf-8"},
    {"main.js", "text/javascript; charset=utf-8"},
    {"main.css", "text/css; charset=utf-8"},
    {"elk-worker.min.js", "text/javascript; charset=utf-8"},
    {"icon.svg", "image/svg+xml"},
    {"licenses.txt", "text/plain; charset=utf-8"}};

std::filesystem::path page_folder() {
  const std::filesystem::path bin = cli::program_file().parent_path();
  const std::filesystem::path installed = bin / HEDDLE_INSTALLED_PAGE;
  std::error_code ignored;
  return (std::filesystem::exists(installed, ignored) ? installed : bin / "../share/heddle/studio")
      .lexically_normal();
}

}  // namespace

std::optional<std::string> read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

Assets load_assets() {
  Assets assets;
  const std::filesystem::path folder = page_folder();
  for (const auto& [name, content_type] : page_files) {
    std::optional<std::string> bytes = read_file(folder / name);
    if (!bytes) {
      throw cli::Failure(
          "the studio's page is missing: there is no " +
          cli::in_quotes(cli::to_utf8(folder / name)) +
          ".\nIt is built only where Node.js 18 or later and npm are installed. Install them, "
          "then configure and build Heddle again.");
    }
    assets[name] = {content_type, std::move(*bytes)};
  }
  assets[""] = assets["index.html"];
  return assets;
}

}  // namespace heddle::studio
