// These load the plugin as any host would, with no engine.
#include <heddle/plugin.h>

#include <chrono>
#include <set>

#include "../checks.hpp"
#include "../platform.hpp"
#include "../subject.hpp"

namespace heddle::harness {
namespace {

using platform::Binding;

constexpr int reloads = 50;
constexpr double most_scan_seconds = 1;

// An entry point has no JSON to read, so the reader takes everything for null.
constexpr heddle_json_reader no_json = {
    sizeof no_json,
    [](const heddle_json*) { return uint32_t{HEDDLE_JSON_NULL}; },
    [](const heddle_json*) { return int64_t{0}; },
    [](const heddle_json*) { return 0.0; },
    [](const heddle_json*) { return ""; },
    [](const heddle_json*) { return size_t{0}; },
    [](const heddle_json*, size_t) -> const heddle_json* { return nullptr; },
    [](const heddle_json*, size_t) { return ""; },
    [](const heddle_json*, const char*) -> const heddle_json* { return nullptr; },
    [](const heddle_json*) { return uint32_t{0}; },
    [](const heddle_json*) { return uint32_t{0}; }};

// Fields past the plugin's size are zero.
template <class Raw>
Raw padded(const Raw* theirs) {
  Raw ours{};
  if (theirs != nullptr)
    std::memcpy(&ours, theirs, std::min<size_t>(theirs->struct_size, sizeof ours));
  return ours;
}

class OpenPlugin {
 public:
  // Throws a Refusal if there is no plugin to be had.
  explicit OpenPlugin(const std::string& file) : library_(open(file)) {
    const auto entry =
        reinterpret_cast<heddle_plugin_entry_fn>(library_.symbol(HEDDLE_PLUGIN_ENTRY));
    if (entry == nullptr) {
      throw Refusal("it exports no " HEDDLE_PLUGIN_ENTRY
                    ". Define it with HEDDLE_PLUGIN, or mark it HEDDLE_PLUGIN_EXPORT");
    }
    if (entry(&host_.raw, &raw) != HEDDLE_OK || raw == nullptr) {
      throw Refusal("its entry point gave no plugin" + host_.last_error);
    }
    if (raw->abi_major == HEDDLE_ABI_MAJOR) fields = padded(raw);
  }
  OpenPlugin(const OpenPlugin&) = delete;
  ~OpenPlugin() {
    if (fields.destroy != nullptr) fields.destroy(raw);
  }

  std::span<const heddle_block_type* const> types() const {
    return {fields.block_types, fields.block_types != nullptr ? fields.block_type_count : 0};
  }

  const heddle_plugin* raw = nullptr;
  heddle_plugin fields{};

 private:
  struct Host {
    heddle_host raw;
    mutable std::string last_error;
  };

  static platform::Library open(const std::string& file) {
    try {
      return {file, Binding::OnFirstCall};
    } catch (const std::runtime_error& error) {
      throw Refusal(error.what());
    }
  }

  Host host_{{sizeof(heddle_host), HEDDLE_ABI_MAJOR, HEDDLE_ABI_MINOR, &no_json,
              [](const heddle_host* host, heddle_severity severity, const char* text) {
                if (severity != HEDDLE_ERROR || text == nullptr) return;
                reinterpret_cast<const Host*>(host)->last_error = std::string(": ") + text;
              },
              [](const heddle_host*, const char*, uint32_t) -> const void* { return nullptr; }},
             {}};
  platform::Library library_;
};

// For the checks after the first, which reports why it does not load.
std::unique_ptr<OpenPlugin> open_or_skip(const Subject& subject) {
  try {
    return std::make_unique<OpenPlugin>(subject.job().file);
  } catch (const Refusal&) {
    throw skip("the plugin does not load");
  }
}

template <class Raw>
void require_size(const Raw* raw, size_t least, const std::string& what) {
  if (raw == nullptr) throw fail(what + " is null");
  if (raw->struct_size >= least && raw->struct_size % alignof(Raw) == 0) return;
  throw fail("the struct_size of " + what + " is " + std::to_string(raw->struct_size) +
             ". Set it to the struct's sizeof, " + std::to_string(sizeof(Raw)));
}

template <class Raw>
void require_sizes(const Raw* first, size_t count, const std::string& what) {
  if (count == 0) return;
  require_size(first, offsetof(Raw, help), "the first of " + what);
  for (size_t i = 1; i < count; ++i) {
    const char* item = reinterpret_cast<const char*>(first) + i * first->struct_size;
    if (reinterpret_cast<const Raw*>(item)->struct_size == first->struct_size) continue;
    throw fail(what + " differ in struct_size. Set it in each of them");
  }
}

template <class Owner, class Function>
void require_no_extension(const Owner* owner, Function find, const std::string& who) {
  if (find == nullptr) return;
  if (find(owner, "heddle.validate.unknown", 1) != nullptr) {
    throw fail(who + " offers an extension whose name it cannot know. Return NULL for those");
  }
  if (find(owner, HEDDLE_EXTENSION_IMPORT, UINT32_MAX) != nullptr) {
    throw fail(who + " offers a version of an extension that it cannot know. Compare the version");
  }
}

}  // namespace

Verdict library_entry(Subject& subject) {
  const OpenPlugin plugin(subject.job().file);
  std::set<std::string> ids;
  for (const heddle_block_type* each : plugin.types()) {
    const char* id = padded(each).id;
    if (id != nullptr && !ids.insert(id).second)
      return fail("it lists " + in_quotes(id) + " twice");
  }
  const bool is_empty = plugin.fields.id != nullptr && plugin.types().empty();
  return is_empty ? warn("it offers no block types") : pass();
}

Verdict library_version(Subject& subject) {
  const auto plugin = open_or_skip(subject);
  const std::string version =
      std::to_string(plugin->raw->abi_major) + "." + std::to_string(plugin->raw->abi_minor);
  if (plugin->raw->abi_major != HEDDLE_ABI_MAJOR) {
    return fail("it claims ABI " + version + ". Set abi_major to HEDDLE_ABI_MAJOR, and build it " +
                "with this Heddle's SDK");
  }
  require_size(plugin->raw, offsetof(heddle_plugin, extension), "the plugin");
  for (const heddle_block_type* each : plugin->types()) {
    require_size(each, offsetof(heddle_block_type, fold), "a block type");
    const std::string id = in_quotes(each->id != nullptr ? each->id : "");
    require_sizes(each->inputs, each->input_count, "the inputs of " + id);
    require_sizes(each->outputs, each->output_count, "the outputs of " + id);
    require_sizes(each->settings, each->setting_count, "the settings of " + id);
  }
  return pass("ABI " + version);
}

Verdict library_symbols(Subject& subject) {
  try {
    const platform::Library library(subject.job().file, Binding::Now);
    return pass();
  } catch (const std::runtime_error& error) {
    return fail(error.what());
  }
}

Verdict library_scan(Subject& subject) {
  const bool had_driver = platform::is_loaded(platform::driver_name);
  double seconds = 0;
  for (int attempt = 0; attempt < 2; ++attempt) {  // The first may have met a cold disk.
    const auto start = std::chrono::steady_clock::now();
    const auto plugin = open_or_skip(subject);
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (!had_driver && platform::is_loaded(platform::driver_name)) {
      return fail(
          "loading it loads the CUDA driver, so it cannot be listed on a machine with no "
          "GPU. Get functions from heddle_call.symbol when a step is prepared");
    }
    if (seconds > most_scan_seconds) continue;
    return had_driver ? skip("this process has the driver loaded already") : pass();
  }
  return fail("loading it takes " + cli::number_text(seconds, 2) +
              " s, which every host pays at its start. Move slow work to a step's `prepare`");
}

Verdict library_extensions(Subject& subject) {
  const auto plugin = open_or_skip(subject);
  require_no_extension(plugin->raw, plugin->fields.extension, "the plugin");
  for (const heddle_block_type* each : plugin->types()) {
    const heddle_block_type type = padded(each);
    require_no_extension(each, type.extension, in_quotes(type.id != nullptr ? type.id : ""));
  }
  return pass();
}

Verdict library_unload(Subject& subject) {
  if (platform::is_loaded(subject.job().file)) return skip("this process has it loaded already");
  for (int i = 0; i < reloads; ++i) {
    open_or_skip(subject);
    if (!platform::is_loaded(subject.job().file)) continue;
    return fail(
        "it stays in memory when it is unloaded, so a new version may see its old static "
        "variables. Build it with heddle_add_plugin(), and keep no thread_local objects");
  }
  return pass();
}

}  // namespace heddle::harness
