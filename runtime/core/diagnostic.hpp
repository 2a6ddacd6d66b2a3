// A message for the user: where, what, and what to do.
#pragma once

#include <vector>

#include "core/error.hpp"

namespace heddle {

struct Position {
  uint32_t line = 0;  // From 1; 0 is nowhere.
  uint32_t column = 0;

  bool operator==(const Position&) const = default;
};

struct Place {
  std::string file;
  Position position;
  std::string block;
  std::string port_kind;  // "input", "output" or "setting"
  std::string port;
  Position in_code;  // Within the text of the setting.

  bool operator==(const Place&) const = default;
};

struct Diagnostic {
  heddle_severity severity = HEDDLE_ERROR;
  Place place;
  std::string message;

  std::string text() const;
  bool operator==(const Diagnostic&) const = default;
};

class Diagnostics {
 public:
  // A repeat is dropped, as is anything past the limit, but an error is still counted.
  void add(Diagnostic diagnostic);
  void add(const Diagnostics& others);
  void error(Place place, std::string message) {
    add({HEDDLE_ERROR, std::move(place), std::move(message)});
  }

  size_t error_count() const { return errors_; }
  bool full() const;
  const std::vector<Diagnostic>& items() const { return items_; }
  void sort_by_place();
  // The errors, one a line.
  std::string error_text() const;

  struct Mark {
    size_t items = 0;
    size_t errors = 0;
  };
  Mark mark() const { return {items_.size(), errors_}; }
  void rewind(Mark to);

  bool operator==(const Diagnostics& other) const { return items_ == other.items_; }

 private:
  std::vector<Diagnostic> items_;
  size_t errors_ = 0;
};

// A failure that knows where it belongs.
class PlacedError : public Error {
 public:
  explicit PlacedError(Diagnostics found, heddle_status status = HEDDLE_FAILED)
      : Error(found.error_text(), status), found_(std::move(found)) {}
  PlacedError(Place place, std::string message, heddle_status status = HEDDLE_FAILED)
      : PlacedError(only(std::move(place), std::move(message)), status) {}

  const Diagnostics& diagnostics() const { return found_; }

 private:
  static Diagnostics only(Place place, std::string message);

  Diagnostics found_;
};

}  // namespace heddle
