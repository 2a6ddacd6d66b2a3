// What a block looks like from outside, copied out of its plugin and checked.
#pragma once

#include <heddle/plugin.h>

#include <heddle/sdk/type.hpp>

#include "core/json.hpp"

namespace heddle {

struct PortInfo {
  std::string name;
  std::string help;
  Type type;
  uint32_t flags = 0;
  Json fallback;
  double minimum = 0;
  double maximum = 0;

  static PortInfo from_abi(const heddle_port& raw);
  bool has(uint32_t flag) const { return (flags & flag) != 0; }
};

struct SettingInfo {
  std::string name;
  std::string help;
  uint32_t kind = HEDDLE_SETTING_ANY;
  uint32_t flags = 0;
  Json fallback;
  double minimum = 0;
  double maximum = 0;
  std::vector<std::string> choices;

  static SettingInfo from_abi(const heddle_setting& raw);
  // Empty if the value is allowed; otherwise, why not.
  std::string problem(const Json& value) const;
};

struct Description {
  std::string id;
  uint32_t version = 1;
  std::string title;
  std::string category;
  std::string help;
  std::string plugin;
  std::string file;
  std::vector<std::string> file_endings;
  bool open_inputs = false;
  std::vector<PortInfo> inputs;
  std::vector<PortInfo> outputs;
  std::vector<SettingInfo> settings;

  // Throws if the plugin has described it wrongly.
  static Description from_abi(const heddle_block_type& raw);
  void check_names() const;
  Json to_json() const;
};

}  // namespace heddle
