#include "supervisor.hpp"

#include <chrono>
#include <fstream>
#include <random>

#include "../cli/platform.hpp"
#include "command.hpp"
#include "platform.hpp"
#include "worker.hpp"

namespace heddle::harness {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

class Folder {
 public:
  Folder() {
    do {
      path =
          fs::temp_directory_path() / ("heddle-validate-" + std::to_string(std::random_device()()));
    } while (!fs::create_directory(path));
  }
  Folder(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

std::vector<std::string> lines_of(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string json_list(const std::vector<std::string>& texts) {
  std::vector<std::string> quoted(texts.size());
  std::transform(texts.begin(), texts.end(), quoted.begin(), Json::quote);
  return "[" + join(quoted) + "]";
}

std::string order_for(const Job& job, const std::string& check,
                      const std::vector<std::string>& blocks) {
  return json_object({{"file", Json::quote(job.file)},
                      {"cases", Json::quote(job.cases_file)},
                      {"plugins", json_list(job.plugin_paths)},
                      {"device", Json::quote(job.device)},
                      {"seed", std::to_string(job.seed)},
                      {"check", Json::quote(check)},
                      {"blocks", json_list(blocks)}});
}

struct Shift {
  std::vector<Finding> findings;
  std::string accident;  // empty if the child ended well
};

Shift run_child(const std::string& order, double seconds) {
  const Folder folder;
  std::ofstream(folder.path / "order") << order;
  auto last_news = Clock::now();
  uintmax_t reported = 0;
  const auto is_overdue = [&] {
    std::error_code not_yet;
    const uintmax_t size = fs::file_size(folder.path / "findings", not_yet);
    if (std::exchange(reported, size) != size) last_news = Clock::now();
    return cli::interrupted() ||
           std::chrono::duration<double>(Clock::now() - last_news).count() > seconds;
  };
  const platform::Ending ending = platform::run_self(
      {"validate", "--serve", cli::to_utf8(folder.path)}, folder.path / "log", is_overdue);
  if (cli::interrupted()) throw cli::Failure("interrupted", cli::Exit::Interrupted);
  Shift shift;
  for (const std::string& line : lines_of(folder.path / "findings")) {
    if (Json::is_valid(line)) shift.findings.push_back(finding_from(Json::parse(line)));
  }
  if (ending.stopped) {
    shift.accident = "it hung: there was no answer in " + cli::number_text(seconds, 3) + " s";
  } else if (!fs::exists(folder.path / "done") || !ending.fault.empty()) {
    shift.accident = "the process died: " + (ending.fault.empty() ? "it exited" : ending.fault);
    const std::vector<std::string> log = lines_of(folder.path / "log");
    if (!log.empty()) shift.accident += ". Its last words: " + log.back().substr(0, 300);
  }
  return shift;
}

}  // namespace

std::vector<Finding> supervise(const Job& job, const std::string& check,
                               const std::vector<std::string>& blocks, double seconds) {
  std::vector<Finding> findings;
  while (findings.size() < blocks.size()) {
    const std::vector<std::string> rest(blocks.begin() + std::ssize(findings), blocks.end());
    const Shift shift = run_child(order_for(job, check, rest), seconds);
    findings.insert(findings.end(), shift.findings.begin(), shift.findings.end());
    if (shift.accident.empty() && !shift.findings.empty()) continue;
    // After the last block, only the plugin's own clean-up is left to blame.
    const bool in_block = findings.size() < blocks.size();
    findings.push_back({check,
                        in_block ? blocks[findings.size()] : "",
                        {Outcome::Crash, (in_block ? "" : "while closing, ") + shift.accident}});
  }
  return findings;
}

void serve(const std::string& folder) {
  const fs::path path = cli::to_path(folder);
  const Json order = Json::parse(join(lines_of(path / "order")));
  const Job job{order["file"].text(), order["cases"].text(), order["plugins"].texts(),
                order["device"].text(), static_cast<uint64_t>(order["seed"].integer())};
  std::ofstream findings(path / "findings", std::ios::binary);
  run_check(job, order["check"].text(), order["blocks"].texts(),
            [&](const Finding& finding) { findings << to_json(finding) << std::endl; });
  std::ofstream(path / "done") << '\n';
}

}  // namespace heddle::harness
