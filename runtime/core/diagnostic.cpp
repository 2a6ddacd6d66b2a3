#include "core/diagnostic.hpp"

#include <algorithm>
#include <tuple>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace heddle {

std::string Diagnostic::text() const {
  std::string result = place.file;
  if (place.position.line > 0) {
    result += (place.file.empty() ? "line " : ":") + std::to_string(place.position.line);
    if (place.position.column > 0) result += ":" + std::to_string(place.position.column);
  }
  if (!result.empty()) result += ": ";
  if (severity != HEDDLE_ERROR) result += severity == HEDDLE_WARNING ? "warning: " : "note: ";
  std::string subject;
  const auto add = [&](const std::string& part) {
    subject += (subject.empty() ? "" : ", ") + part;
  };
  if (!place.block.empty()) add("block " + in_quotes(place.block));
  if (!place.port_kind.empty()) add(place.port_kind + " " + in_quotes(place.port));
  if (place.in_code.line > 0) add("line " + std::to_string(place.in_code.line));
  if (place.in_code.column > 0) add("column " + std::to_string(place.in_code.column));
  return result + subject + (subject.empty() ? "" : ": ") + message;
}

void Diagnostics::add(Diagnostic diagnostic) {
  const bool is_error = diagnostic.severity == HEDDLE_ERROR;
  errors_ += is_error ? 1 : 0;
  // The first error always gets in, however many warnings came before it.
  if (full() && !(is_error && errors_ == 1)) return;
  if (std::ranges::find(items_, diagnostic) == items_.end())
    items_.push_back(std::move(diagnostic));
}

void Diagnostics::add(const Diagnostics& others) {
  for (const Diagnostic& each : others.items_) add(each);
}

bool Diagnostics::full() const { return items_.size() >= limits::diagnostics; }

void Diagnostics::sort_by_place() {
  std::stable_sort(items_.begin(), items_.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.place.file, a.place.position.line, a.place.position.column) <
           std::tie(b.place.file, b.place.position.line, b.place.position.column);
  });
}

std::string Diagnostics::error_text() const {
  std::string text;
  for (const Diagnostic& each : items_) {
    if (each.severity == HEDDLE_ERROR) text += (text.empty() ? "" : "\n") + each.text();
  }
  return text;
}

void Diagnostics::rewind(Mark to) {
  items_.resize(to.items);
  errors_ = to.errors;
}

Diagnostics PlacedError::only(Place place, std::string message) {
  Diagnostics found;
  found.error(std::move(place), std::move(message));
  return found;
}

}  // namespace heddle
