// Text for people: messages, tables and sizes.
#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace heddle::cli {

// A line on standard error, in place of the status line. Any thread.
void tell(const std::string& line);
// The same, after "heddle: ".
void complain(const std::string& line);
// Replaces the status line, which only a terminal shows. An empty one removes it.
void show_status(const std::string& line);

std::string in_quotes(const std::string& text);
std::string join(const std::vector<std::string>& items, const std::string& separator = ", ");
std::string replace_all(std::string text, const std::string& from, const std::string& to);
// "1 frame", "2 frames"
std::string count_text(int64_t count, const std::string& one, const std::string& many);
std::string size_text(int64_t bytes);
std::string number_text(double number, int digits);

using Rows = std::vector<std::vector<std::string>>;
std::string table_text(const Rows& rows, const std::string& indent = "");

std::filesystem::path to_path(const std::string& utf8);
std::string to_utf8(const std::filesystem::path& path);

// By rename, so that an engine that watches the file never reads half of it.
void write_text_file(const std::string& path, const std::string& text);

// Empty unless all of the text is such a number.
template <class T>
std::optional<T> parse_number(const std::string& text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace heddle::cli
