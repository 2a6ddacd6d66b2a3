#include "report.hpp"

#include <map>

#include "worker.hpp"

namespace heddle::harness {
namespace {

constexpr size_t most_names = 3;
constexpr size_t check_width = 22;

std::string count_of(const std::vector<Finding>& findings, Outcome outcome) {
  return std::to_string(std::count_if(findings.begin(), findings.end(), [&](const Finding& each) {
    return each.verdict.outcome == outcome;
  }));
}

std::string briefly(const std::vector<std::string>& blocks) {
  return blocks.size() <= most_names ? join(blocks) : std::to_string(blocks.size()) + " blocks";
}

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (!item.empty() && std::find(list.begin(), list.end(), item) == list.end())
    list.push_back(item);
}

std::string attribute(const char* name, std::string text) {
  constexpr std::array<std::array<const char*, 2>, 5> entities = {
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\n", "&#10;"}}};
  for (const auto& [plain, entity] : entities) text = cli::replace_all(text, plain, entity);
  return std::string(" ") + name + "=\"" + text + "\"";
}

}  // namespace

std::string check_text(const std::vector<Finding>& findings, bool verbose) {
  std::map<std::pair<Outcome, std::string>, std::vector<std::string>, std::greater<>> groups;
  for (const auto& [check, block, verdict, seconds] : findings) {
    if (verdict.outcome == Outcome::Skip && !verbose) continue;
    const bool quiet = verdict.outcome == Outcome::Pass && !verbose;
    std::vector<std::string>& blocks = groups[{verdict.outcome, quiet ? "" : verdict.text}];
    if (!block.empty()) blocks.push_back(block);
  }
  std::string text;
  for (const auto& [key, blocks] : groups) {
    const auto& [outcome, message] = key;
    const std::string who = verbose || outcome > Outcome::Pass ? join(blocks) : briefly(blocks);
    std::string line = name_of(outcome);
    line.resize(7, ' ');
    line.append(findings.front().check).resize(7 + check_width, ' ');
    line += who + (who.empty() || message.empty() ? "" : ": ") + message;
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string skipped_text(const std::vector<Finding>& findings) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> by_reason;
  for (const Finding& each : findings) {
    if (each.verdict.outcome != Outcome::Skip) continue;
    auto& [checks, blocks] = by_reason[each.verdict.text];
    add_once(checks, each.check);
    add_once(blocks, each.block);
  }
  std::string text;
  for (const auto& [reason, names] : by_reason) {
    const auto& [checks, blocks] = names;
    text += "skip   " + join(checks) + (blocks.empty() ? "" : " of " + briefly(blocks)) + ": " +
            reason + "\n";
  }
  return text;
}

std::string tally_text(const std::vector<Finding>& findings) {
  std::vector<std::string> parts;
  for (const Outcome each :
       {Outcome::Pass, Outcome::Warn, Outcome::Fail, Outcome::Crash, Outcome::Skip}) {
    if (count_of(findings, each) != "0")
      parts.push_back(count_of(findings, each) + " " + name_of(each));
  }
  return join(parts);
}

std::string json_report(const Job& job, const std::vector<Finding>& findings) {
  Members counts;
  for (size_t i = 0; i < outcome_names.size(); ++i) {
    counts.emplace_back(outcome_names[i], count_of(findings, static_cast<Outcome>(i)));
  }
  std::vector<std::string> lines(findings.size());
  std::transform(findings.begin(), findings.end(), lines.begin(), to_json);
  return json_object({{"file", Json::quote(job.file)},
                      {"device", Json::quote(job.device)},
                      {"seed", std::to_string(job.seed)},
                      {"counts", json_object(counts)},
                      {"findings", "[\n  " + join(lines, ",\n  ") + "\n]"}}) +
         "\n";
}

std::string junit_report(const Job& job, const std::vector<Finding>& findings, bool strict) {
  std::vector<Finding> judged;
  std::string cases;
  for (const Finding& raw : findings) {
    Finding& each = judged.emplace_back(finding_from(Json::parse(to_json(raw))));  // valid UTF-8
    Outcome& outcome = each.verdict.outcome;
    if (strict && outcome == Outcome::Warn) outcome = Outcome::Fail;
    const std::string message = attribute("message", each.verdict.text) + "/>";
    const std::array<std::string, 5> bodies = {"<skipped" + message, "",
                                               "<properties><property name=\"warning\"" +
                                                   attribute("value", each.verdict.text) +
                                                   "/></properties>",
                                               "<failure" + message, "<error" + message};
    cases += "  <testcase" + attribute("classname", each.check) +
             attribute("name", each.block.empty() ? "library" : each.block) +
             attribute("time", cli::number_text(each.seconds < 1e-3 ? 0 : each.seconds, 6)) + ">" +
             bodies[static_cast<size_t>(outcome)] + "</testcase>\n";
  }
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite" + attribute("name", job.file) +
         attribute("tests", std::to_string(findings.size())) +
         attribute("failures", count_of(judged, Outcome::Fail)) +
         attribute("errors", count_of(judged, Outcome::Crash)) +
         attribute("skipped", count_of(judged, Outcome::Skip)) +
         ">\n  <properties><property name=\"seed\"" + attribute("value", std::to_string(job.seed)) +
         "/></properties>\n" + cases + "</testsuite>\n";
}

}  // namespace heddle::harness
