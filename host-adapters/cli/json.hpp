// Reads the runtime's reports. Only json.cpp sees Boost.JSON, which is slow to compile.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace boost::json {
class value;
}

namespace heddle::cli {

// A missing value is null, and reads as empty, 0 or false.
class Json {
 public:
  static Json parse(const std::string& text);
  static bool is_valid(const std::string& text);
  static std::string quote(const std::string& text);

  explicit operator bool() const { return value_ != nullptr; }
  Json operator[](const char* key) const;
  std::vector<Json> items() const;
  std::vector<std::pair<std::string, Json>> members() const;

  bool is_object() const;
  bool is_array() const;
  bool is_string() const;
  bool is_number() const;
  bool is_true() const;
  int64_t integer() const;
  double number() const;
  // The value as JSON.
  std::string source() const;
  // A string's characters, or anything else as a patch would spell it.
  std::string text() const;
  std::vector<std::string> texts() const;

 private:
  std::shared_ptr<const boost::json::value> value_;  // It shares ownership of the whole document.
};

}  // namespace heddle::cli
