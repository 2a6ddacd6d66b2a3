// The C++ layer over the plugin ABI. It is header-only, and needs C++17.
//
//   HEDDLE_PLUGIN("acme", "1.0.0", plugin) {
//     plugin.block("acme.gain", "Makes a signal louder.")
//         .input("x", "The signal.").input("gain", "The factor.", "2")
//         .map("out = x * gain;");
//   }
#pragma once

#include "plugin.h"
#include "sdk/block.hpp"

namespace heddle {

class Plugin {
 public:
  Block& block(std::string id, std::string help) {
    return *blocks_.emplace_back(std::make_unique<Block>(std::move(id), std::move(help)));
  }

  const heddle_host& host() const { return *host_; }

  // The body of the entry point that HEDDLE_PLUGIN defines.
  static heddle_status create(const heddle_host* host, const char* id, const char* version,
                              void (*define)(Plugin&), const heddle_plugin** result) noexcept {
    try {
      auto plugin = std::make_unique<Plugin>();
      plugin->host_ = host;
      define(*plugin);
      for (const auto& each : plugin->blocks_) plugin->types_.push_back(each->to_abi());
      heddle_plugin& raw = plugin->handle_.raw;
      raw.struct_size = sizeof raw;
      raw.abi_major = HEDDLE_ABI_MAJOR;
      raw.abi_minor = HEDDLE_ABI_MINOR;
      raw.id = id;
      raw.version = version;
      raw.block_types = plugin->types_.data();
      raw.block_type_count = plugin->types_.size();
      raw.destroy = [](const heddle_plugin* self) {
        delete reinterpret_cast<const Handle*>(self)->owner;
      };
      *result = &raw;
      Handle& handle = plugin->handle_;
      handle.owner = plugin.release();
      return HEDDLE_OK;
    } catch (const std::exception& error) {
      host->log(host, HEDDLE_ERROR, error.what());
    } catch (...) {
      host->log(host, HEDDLE_ERROR, "the plugin threw an unknown exception");
    }
    return HEDDLE_FAILED;
  }

 private:
  struct Handle {
    heddle_plugin raw;
    Plugin* owner;
  };

  Handle handle_{};
  const heddle_host* host_ = nullptr;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<const heddle_block_type*> types_;
};

}  // namespace heddle

// Defines the entry point. The braces that follow add blocks to `variable`.
// NOLINTBEGIN(bugprone-macro-parentheses): `variable` is a parameter's name.
#define HEDDLE_PLUGIN(id, version, variable)                                           \
  static void heddle_define_plugin(::heddle::Plugin& variable);                        \
  HEDDLE_PLUGIN_EXPORT heddle_status heddle_plugin_entry(const heddle_host* host,      \
                                                         const heddle_plugin** made) { \
    return ::heddle::Plugin::create(host, id, version, heddle_define_plugin, made);    \
  }                                                                                    \
  static void heddle_define_plugin(::heddle::Plugin& variable)
// NOLINTEND(bugprone-macro-parentheses)
