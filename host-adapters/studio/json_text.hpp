// Writes JSON from parts that are JSON already, as the runtime's reports are.
#pragma once

#include "json.hpp"
#include "text.hpp"

namespace heddle::studio {

using cli::Json;

inline std::string object_text(const std::vector<std::pair<std::string, std::string>>& members) {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const auto& [name, json] : members) parts.push_back(Json::quote(name) + ":" + json);
  return "{" + cli::join(parts, ",") + "}";
}

inline std::string list_text(const std::vector<std::string>& items) {
  return "[" + cli::join(items, ",") + "]";
}

// For paths and compilers' messages: a browser drops a connection that sends it broken UTF-8.
inline std::string quote_any_bytes(const std::string& text) {
  if (std::string quoted = Json::quote(text); Json::is_valid(quoted)) return quoted;
  std::string mended;
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at]);
    const std::string letter = text.substr(at, lead < 0x80   ? 1
                                               : lead < 0xe0 ? 2
                                               : lead < 0xf0 ? 3
                                                             : 4);
    const bool is_valid = lead < 0x80 || Json::is_valid(Json::quote(letter));
    mended += is_valid ? letter : "\xef\xbf\xbd";
    at += is_valid ? letter.size() : 1;
  }
  return Json::quote(mended);
}

inline std::string bool_text(bool value) { return value ? "true" : "false"; }

}  // namespace heddle::studio
