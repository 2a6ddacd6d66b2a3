#include "catalog/describe.hpp"

#include "core/abi_struct.hpp"

namespace heddle {
namespace {

struct Describer {
  heddle_describer raw;
  BlockContext* context;
  Description* description;

  template <class Work>
  static void change(heddle_describer* raw, Work work) {
    const auto* self = reinterpret_cast<Describer*>(raw);
    self->context->guard([&] { work(*self->description); });
  }
};

heddle_describer describer_functions(heddle_context* context) {
  return {sizeof(heddle_describer),
          context,
          [](heddle_describer* raw, const heddle_port* port) {
            Describer::change(raw, [&](Description& d) {
              d.inputs.push_back(PortInfo::from_abi(read_struct(port)));
            });
          },
          [](heddle_describer* raw, const heddle_port* port) {
            Describer::change(raw, [&](Description& d) {
              d.outputs.push_back(PortInfo::from_abi(read_struct(port)));
            });
          },
          [](heddle_describer* raw, const heddle_setting* setting) {
            Describer::change(raw, [&](Description& d) {
              d.settings.push_back(SettingInfo::from_abi(read_struct(setting)));
            });
          },
          [](heddle_describer* raw, const char* title, const char* category, const char* help) {
            Describer::change(raw, [&](Description& d) {
              if (title != nullptr) d.title = title;
              if (category != nullptr) d.category = category;
              if (help != nullptr) d.help = help;
            });
          }};
}

bool check_values(const Description& description, const BlockSite& site, Diagnostics& diagnostics) {
  bool good = true;
  for (const SettingInfo& setting : description.settings) {
    const Json& value = site.json["set"][setting.name];
    if (std::string why = value ? setting.problem(value) : ""; !why.empty()) {
      diagnostics.error(site.place("setting", setting.name), std::move(why));
      good = false;
    }
  }
  return good;
}

}  // namespace

BlockSite loose_site(Json block) {
  return {"", std::move(block), std::make_shared<std::string>(),
          std::make_shared<std::string>(to_utf8(fs::current_path()))};
}

std::shared_ptr<const Description> describe(const ResolvedType& type, const BlockSite& site,
                                            FileStore& files, Diagnostics& diagnostics) {
  const BlockType& fixed = *type.type;
  if (fixed.raw.describe == nullptr && type.file.empty()) {
    return {fixed.plugin->shared_from_this(), &fixed.description};
  }
  if (!check_values(fixed.description, site, diagnostics)) return nullptr;
  auto description = std::make_shared<Description>(fixed.description);
  if (!type.file.empty()) {
    description->id = description->title = to_utf8(to_path(type.file).stem());
    description->file = type.file;
    description->file_endings.clear();
  }
  if (fixed.raw.describe == nullptr) return description;
  BlockContext context(type, *description, site, files, diagnostics);
  Describer describer{describer_functions(context.raw()), &context, description.get()};
  const heddle_status status = context.call(fixed.raw.describe, &describer.raw);
  if (status == HEDDLE_NOT_FOUND && !site.path.empty()) {
    diagnostics.error(site.place(), in_quotes(display_path(type.file)) + " is not a block");
  }
  if (status != HEDDLE_OK) return nullptr;
  return context.guard([&] { description->check_names(); }) == HEDDLE_OK ? description : nullptr;
}

bool check_settings(const Description& description, const BlockSite& site,
                    Diagnostics& diagnostics) {
  const size_t errors = diagnostics.error_count();
  check_values(description, site, diagnostics);
  for (const Json::Member& written : site.json["set"].members()) {
    if (find_named(description.settings, written.name) != nullptr) continue;
    const auto names = names_of(description.settings);
    diagnostics.error(site.place("setting", written.name),
                      find_named(description.inputs, written.name) != nullptr
                          ? R"(this is an input: write it under "in", not "set")"
                          : description.id + " has no such setting." +
                                suggestion(written.name, names) +
                                " Its settings: " + listed(names));
  }
  for (const SettingInfo& setting : description.settings) {
    if ((setting.flags & HEDDLE_SETTING_REQUIRED) != 0 && !site.json["set"][setting.name]) {
      diagnostics.error(site.place("setting", setting.name),
                        R"(this is missing: add it under "set")");
    }
  }
  return diagnostics.error_count() == errors;
}

Json import_file(const ResolvedType& type, const Json& options, FileStore& files) {
  const BlockType& fixed = *type.type;
  const void* found = fixed.raw.extension == nullptr
                          ? nullptr
                          : fixed.raw.extension(fixed.original, HEDDLE_EXTENSION_IMPORT,
                                                HEDDLE_EXTENSION_IMPORT_VERSION);
  if (found == nullptr) {
    throw Error(in_quotes(display_path(type.file)) + " needs no import: use it as a block's type",
                HEDDLE_UNSUPPORTED);
  }
  const BlockSite site = loose_site(Json::object({{"set", options}}));
  Diagnostics diagnostics;
  BlockContext context(type, fixed.description, site, files, diagnostics);
  Json drafts = Json::array();
  struct Importer {
    heddle_importer raw;
    Json* drafts;
  } importer{{sizeof(heddle_importer), context.raw(),
              [](heddle_importer* raw, const char* path, const char* text) {
                reinterpret_cast<Importer*>(raw)->drafts->push(
                    Json::object({{"path", text_or_empty(path)}, {"text", text_or_empty(text)}}));
              }},
             &drafts};
  const auto extension = read_struct(static_cast<const heddle_import_extension*>(found));
  if (context.call(extension.import_file, &importer.raw) != HEDDLE_OK) {
    if (!context.failed()) diagnostics.error({display_path(type.file)}, "this cannot be imported");
    throw PlacedError(diagnostics);
  }
  const auto message = [](const Diagnostic& note) { return note.message; };
  return Json::object({{"files", drafts}, {"notes", Json::array_of(diagnostics.items(), message)}});
}

}  // namespace heddle
