#include "document.hpp"

namespace heddle::studio {
namespace {

constexpr size_t most_undo_steps = 500;

cli::EngineOptions without_device(cli::EngineOptions options) {
  options.device = "none";
  options.verbose = false;
  return options;
}

}  // namespace

Document::Document(const cli::EngineOptions& options)
    : session_(without_device(options)), path_(options.patch) {
  if (!session_.open()) throw cli::Failure("cannot open " + cli::in_quotes(path_));
  text_ = engine().save_text();
}

void Document::change(const std::function<void()>& edit, const std::string& gesture) {
  try {
    edit();
  } catch (...) {
    engine().load_text(text_.c_str(), path_.c_str());
    throw;
  }
  std::string before = std::exchange(text_, engine().save_text());
  if (before == text_) return;
  if (gesture.empty() || gesture != gesture_) past_.push_back({std::move(before)});
  if (past_.size() > most_undo_steps) past_.pop_front();
  gesture_ = gesture;
  future_.clear();
}

void Document::apply(const Json& edit) {
  const std::string what = edit["set"].text();
  const std::string path = edit["path"].text();
  const std::string name = edit["name"].text();
  const std::string text = edit["to"].text();
  const char* const to = edit["to"] ? text.c_str() : nullptr;
  if (what == "block") return engine().set_block(path.c_str(), to);
  if (what == "input") return engine().set_input(path.c_str(), to);
  if (what == "output") return engine().set_output(path.c_str(), to);
  if (what == "port") return engine().set_port(path.c_str(), name.c_str(), to);
  if (what == "setting") return engine().set_setting(path.c_str(), name.c_str(), to);
  throw cli::Failure("an edit sets a block, input, output, port or setting, not " +
                     cli::in_quotes(what));
}

void Document::edit(const Json& edits, const std::string& gesture) {
  const auto apply_all = [&] {
    for (const Json& each : edits.items()) apply(each);
  };
  change(apply_all, gesture);
}

void Document::set_value(const std::string& name, const std::string& json,
                         const std::string& gesture) {
  change([&] { engine().set_value_json(name.c_str(), json.c_str()); }, gesture);
}

void Document::rename(const std::string& path, const std::string& name) {
  const std::string renamed = path.substr(0, path.rfind('/') + 1) + name;
  if (renamed == path) return;
  change([&] { engine().rename_block(path.c_str(), name.c_str()); });
  past_.back().rename = {renamed, path};
  renames_.push_back({path, renamed});
}

void Document::travel(std::deque<Version>& from, std::deque<Version>& to) {
  if (from.empty()) return;
  Version version = std::move(from.back());
  from.pop_back();
  engine().load_text(version.text.c_str(), path_.c_str());
  to.push_back({std::exchange(text_, std::move(version.text))});
  gesture_.clear();
  if (!version.rename) return;
  to.back().rename = {version.rename->to, version.rename->from};
  renames_.push_back(*version.rename);
}

}  // namespace heddle::studio
