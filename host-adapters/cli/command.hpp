// What a command is. Only main.cpp sees CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace heddle::cli {

enum class Exit { Done = 0, Failed = 1, Usage = 2, NoDevice = 3, Interrupted = 130 };

// Ends the command with a message.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& text, Exit exit = Exit::Failed)
      : std::runtime_error(text), exit_(exit) {}
  Exit exit() const { return exit_; }

 private:
  Exit exit_;
};

// Binds a command's variables to its arguments. `value` names an option's value in the help.
class Arguments {
 public:
  virtual ~Arguments() = default;

  virtual void required(const char* name, std::string& target, const char* help) = 0;
  virtual void optional(const char* name, std::string& target, const char* help) = 0;
  virtual void flag(const char* name, bool& target, const char* help) = 0;
  virtual void option(const char* name, const char* value, std::string& target,
                      const char* help) = 0;
  virtual void repeated(const char* name, const char* value, std::vector<std::string>& target,
                        const char* help) = 0;
  // Both must be declared already.
  virtual void exclusive(const char* first, const char* second) = 0;
};

class Command {
 public:
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  virtual Exit execute() = 0;
};

void add_command(const char* name, const char* summary, std::unique_ptr<Command> command);

// One of these at namespace scope adds a command to the program.
template <class Implementation>
struct Registration {
  Registration(const char* name, const char* summary) {
    add_command(name, summary, std::make_unique<Implementation>());
  }
};

}  // namespace heddle::cli
