#include <CLI/CLI.hpp>
#include <heddle/heddle.hpp>
#include <iostream>
#include <map>

#include "command.hpp"
#include "platform.hpp"
#include "text.hpp"

namespace heddle::cli {
namespace {

struct Entry {
  const char* summary;
  std::unique_ptr<Command> command;
};

std::map<std::string, Entry>& commands() {
  static std::map<std::string, Entry> all;
  return all;
}

class Subcommand final : public Arguments {
 public:
  explicit Subcommand(CLI::App* app) : app_(app) {}

  void required(const char* name, std::string& target, const char* help) override {
    app_->add_option(name, target, help)->type_name("")->required();
  }
  void optional(const char* name, std::string& target, const char* help) override {
    app_->add_option(name, target, help)->type_name("");
  }
  void flag(const char* name, bool& target, const char* help) override {
    app_->add_flag(name, target, help);
  }
  void option(const char* name, const char* value, std::string& target, const char* help) override {
    app_->add_option(name, target, help)->type_name(value)->take_last();
  }
  void repeated(const char* name, const char* value, std::vector<std::string>& target,
                const char* help) override {
    app_->add_option(name, target, help)->type_name(value)->allow_extra_args(false);
  }
  void exclusive(const char* first, const char* second) override {
    app_->get_option(first)->excludes(app_->get_option(second));
  }

 private:
  CLI::App* app_;
};

Exit dispatch(int argc, char** argv) {
  CLI::App app("Runs patches of GPU blocks as one CUDA graph.", "heddle");
  app.set_version_flag("--version", std::string("heddle ") + heddle_version());
  app.require_subcommand(1);
  std::vector<std::string> names;
  for (const auto& [name, entry] : commands()) {
    Subcommand arguments(app.add_subcommand(name, entry.summary));
    entry.command->declare(arguments);
    names.push_back(name);
  }
  if (argc < 2) {
    std::cerr << app.help();
    return Exit::Usage;
  }
  if (argv[1][0] != '-' && !commands().contains(argv[1])) {
    throw Failure("there is no command " + in_quotes(argv[1]) + ". The commands are " + join(names),
                  Exit::Usage);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return Exit::Done;
  } catch (const CLI::ParseError& error) {
    const std::string command = commands().contains(argv[1]) ? std::string(argv[1]) + " " : "";
    throw Failure(std::string(error.what()) + "\nSee: heddle " + command + "--help", Exit::Usage);
  }
  const Exit exit = commands().at(app.get_subcommands().front()->get_name()).command->execute();
  if (!std::cout.flush()) throw Failure("cannot write to standard output");
  return exit;
}

Exit exit_for(const std::exception& error) {
  if (const auto* failure = dynamic_cast<const Failure*>(&error)) return failure->exit();
  const auto* refusal = dynamic_cast<const HostError*>(&error);
  const heddle_status status = refusal != nullptr ? refusal->status() : HEDDLE_FAILED;
  return status == HEDDLE_NO_DEVICE || status == HEDDLE_DEVICE_LOST ? Exit::NoDevice : Exit::Failed;
}

}  // namespace

void add_command(const char* name, const char* summary, std::unique_ptr<Command> command) {
  commands()[name] = {summary, std::move(command)};
}

}  // namespace heddle::cli

int main(int argc, char** argv) {
  try {
    heddle::cli::use_utf8(argc, argv);
    return static_cast<int>(heddle::cli::dispatch(argc, argv));
  } catch (const std::exception& error) {
    heddle::cli::complain(error.what());
    return static_cast<int>(heddle::cli::exit_for(error));
  }
}
