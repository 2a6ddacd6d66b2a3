#include "reports.hpp"

namespace heddle::studio {
namespace {

using Members = std::vector<std::pair<std::string, std::string>>;

void describe_body(const host::Engine& engine, const Json& body, const std::string& prefix,
                   Members& types) {
  for (const auto& [name, block] : body["blocks"].members()) {
    const std::string path = prefix + name;
    try {
      types.emplace_back(
          path, engine.report_block_type(block["type"].text().c_str(), block.source().c_str()));
    } catch (const HostError&) {
      types.emplace_back(path, "null");  // The diagnostics say what is wrong with it.
    }
    describe_body(engine, block["body"], path + "/", types);
    describe_body(engine, block["then"], path + "/then/", types);
    describe_body(engine, block["else"], path + "/else/", types);
    size_t index = 0;
    for (const Json& each : block["cases"].items())
      describe_body(engine, each, path + "/" + std::to_string(index++) + "/", types);
  }
}

const char* severity_name(heddle_severity severity) {
  return severity == HEDDLE_ERROR ? "error" : severity == HEDDLE_WARNING ? "warning" : "note";
}

}  // namespace

std::string report_block_types(const host::Engine& engine, const Json& patch) {
  Members types;
  describe_body(engine, patch, "", types);
  return object_text(types);
}

std::string report_problems(const std::vector<host::Message>& messages) {
  std::vector<std::string> problems;
  problems.reserve(messages.size());
  for (const host::Message& each : messages) {
    problems.push_back(object_text({{"severity", Json::quote(severity_name(each.severity))},
                                    {"message", quote_any_bytes(each.message)},
                                    {"block", Json::quote(each.block)},
                                    {"port", Json::quote(each.port)},
                                    {"file", quote_any_bytes(each.file)},
                                    {"line", std::to_string(each.line)},
                                    {"codeLine", std::to_string(each.code_line)},
                                    {"codeColumn", std::to_string(each.code_column)}}));
  }
  return list_text(problems);
}

std::string report_edit(const host::Commit& commit) {
  std::vector<std::string> levels;
  uint32_t bit = 1;
  for (const char* name : {"hot", "warm", "recapture", "code", "cold"}) {
    if ((commit.levels & bit) != 0) levels.push_back(Json::quote(name));
    bit <<= 1;
  }
  return object_text({{"succeeded", bool_text(commit.succeeded)},
                      {"levels", list_text(levels)},
                      {"seconds", cli::number_text(commit.seconds, 6)}});
}

}  // namespace heddle::studio
