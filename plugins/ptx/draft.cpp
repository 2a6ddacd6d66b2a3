#include "draft.hpp"

#include "../common/sidecar.hpp"
#include "kernel_file.hpp"
#include "mangled_name.hpp"

namespace heddle::ptx {

using namespace kernels;

namespace {

struct Drafted {
  Parameter parameter;
  const Slot* slot;
  bool type_is_guessed = false;
};

// PTX does not tell a float that is only moved from an integer, and floats are more common.
Type element_behind(const Slot& slot) {
  if (slot.access_size == 0) return types::f32;
  const std::optional<Type> named = type_named(slot.access_type);
  if (named && slot.access_type[0] != 'b')
    return *named == types::u32 && !slot.atomic ? types::i32 : *named;
  return slot.access_size == 1 ? types::u8 : slot.access_size == 2 ? types::f16 : types::f32;
}

Drafted from_slot(const Slot& slot) {
  Drafted drafted{{}, &slot, true};
  Parameter& parameter = drafted.parameter;
  parameter.pointer =
      slot.kind == Slot::Kind::Pointer || (slot.size == 8 && slot.kind != Slot::Kind::Float &&
                                           !slot.is_aggregate && !slot.only_a_number);
  const auto scalar =
      Type::parse((slot.kind == Slot::Kind::Float ? "f" : "i") + std::to_string(slot.size * 8));
  if (parameter.pointer) {
    parameter.type = element_behind(slot);
  } else if (scalar && !slot.is_aggregate) {
    parameter.type = *scalar;
    drafted.type_is_guessed = slot.kind != Slot::Kind::Float;
  } else {
    parameter.struct_size = slot.size;
  }
  return drafted;
}

class Drafter {
 public:
  Drafter(const Context& context, const KernelFile& file, const Entry& entry)
      : context_(context), file_(file), entry_(entry), convention_(file.convention_of(entry)) {}

  std::string sidecar() {
    find_parameters();
    find_directions();
    name_parameters();
    std::vector<std::string> lines;
    lines.reserve(drafted_.size());
    for (const Drafted& each : drafted_) lines.push_back("    " + parameter_json(each.parameter));
    const std::string plain = demangle(entry_.name).name;
    const bool is_unique =
        std::count_if(file_.module->entries.begin(), file_.module->entries.end(),
                      [&](const Entry& e) { return demangle(e.name).name == plain; }) == 1;
    add_field("sidecar", "1");
    add_field("entry", json_string(is_unique ? plain : entry_.name));
    add_field("convention", json_string(convention_));
    add_field("parameters", "[\n" + joined(lines, ",\n") + "\n  ]");
    add_launch();
    return "{\n" + joined(fields_, ",\n") + "\n}\n";
  }

 private:
  static std::string json_string(std::string text) {
    std::erase_if(text, [](char each) { return each == '"' || each == '\\' || each < ' '; });
    return in_quotes(text);
  }

  void note(const std::string& text) const { context_.report(HEDDLE_NOTE, BlockError(text)); }
  void add_field(const char* key, const std::string& json) {
    fields_.push_back("  " + in_quotes(key) + ": " + json);
  }

  bool find_mangled_parameters() {
    size_t position = 0;
    for (const MangledArgument& each :
         demangle(entry_.name).arguments.value_or(std::vector<MangledArgument>())) {
      const size_t slots = each.numba_rank ? 5 + 2 * *each.numba_rank : 1;
      if (position + slots > entry_.slots.size()) return false;
      Drafted& drafted =
          drafted_.emplace_back(Drafted{{}, &entry_.slots[position + (slots > 1 ? 4 : 0)]});
      drafted.parameter.type = each.type;
      drafted.parameter.pointer = each.pointer;
      position += slots;
    }
    return position == entry_.slots.size();
  }

  void find_parameters() {
    if (find_mangled_parameters()) return;
    drafted_.clear();
    if (convention_ == "numba") {
      convention_ = "cuda";
      note(
          "this Numba kernel has an argument that is no array or number, so each of its words is "
          "listed");
    }
    size_t count = entry_.slots.size();
    if (convention_ == "triton") {
      const bool has_scratch =
          file_.triton && file_.triton->scratch_bytes != std::array<size_t, 2>{};
      const auto is_scratch = [&](const Slot& slot) {
        return slot.size == 8 && (!slot.used || has_scratch);
      };
      while (count > 0 && entry_.slots.size() - count < 2 && is_scratch(entry_.slots[count - 1]))
        --count;
    }
    for (size_t i = 0; i < count; ++i) drafted_.push_back(from_slot(entry_.slots[i]));
  }

  void find_directions() {
    Parameter* last_buffer = nullptr;
    bool has_output = false;
    for (auto& [parameter, slot, type_is_guessed] : drafted_) {
      if (!parameter.pointer) continue;
      last_buffer = &parameter;
      // Tiles are moved as plain bytes, so only the arithmetic shows what they hold.
      if (type_is_guessed && entry_.multiplies_halves && !slot->written_through)
        parameter.type = types::f16;
      if (!slot->written_through) continue;
      parameter.direction = slot->read_through ? Direction::InOut : Direction::Out;
      has_output = true;
    }
    if (last_buffer == nullptr) return;
    if (!has_output) last_buffer->direction = Direction::Out;
    note(has_output ? "directions were guessed from the loads and stores"
                    : "the last buffer was taken to be the output, and the others inputs");
  }

  void name_parameters() {
    const auto count = [&](auto test) {
      return std::count_if(drafted_.begin(), drafted_.end(),
                           [&](const Drafted& d) { return test(d.parameter); });
    };
    const auto is_whole = [](const Parameter& each) {
      return !each.pointer && each.type.is_integer();
    };
    const bool one_input = count([](const Parameter& each) { return each.is_input(); }) == 1;
    const bool one_output = count([](const Parameter& each) { return each.is_output(); }) == 1;
    const bool has_count = count(is_whole) == 1 && convention_ != "numba";
    std::vector<std::string> guessed;
    for (size_t i = 0; i < drafted_.size(); ++i) {
      Parameter& each = drafted_[i].parameter;
      const std::string& declared = drafted_[i].slot->name;
      const std::string position = std::to_string(i);
      if (!declared.empty() && declared.find("param_") == std::string::npos &&
          std::all_of(declared.begin(), declared.end(), is_name_character)) {
        each.name = declared;
      } else if (each.is_input()) {
        each.name = one_input ? "x" : "x" + position;
      } else if (each.is_output()) {
        each.name = one_output ? "out" : "out" + position;
      } else {
        each.name = has_count && is_whole(each) ? "n" : "value" + position;
      }
      if (drafted_[i].type_is_guessed) guessed.push_back(each.name + " (" + each.type_text() + ")");
      if (each.is_input() && first_input_.empty()) first_input_ = each.name;
    }
    note("compiled code keeps no names: give the parameters your own");
    if (!guessed.empty()) note("these types were guessed: " + joined(guessed));
    if (has_count) note("the one integer was taken to be the number of elements");
    note(first_input_.empty()
             ? R"(there is no input, so give each output a "shape")"
             : R"(each output has the first input's shape, unless you give it a "shape")");
  }

  std::string parameter_json(const Parameter& each) const {
    constexpr const char* directions[] = {"in", "out", "inout"};
    const std::string start = R"({"name": )" + json_string(each.name);
    if (each.is_struct()) {
      note(in_quotes(each.name) + " is a struct: list its \"fields\", or it is passed as zeros");
      return start + R"(, "bytes": )" + std::to_string(each.struct_size) + R"(, "fields": []})";
    }
    return start + R"(, "type": )" + in_quotes(each.type_text()) +
           (each.pointer
                ? R"(, "direction": )" + in_quotes(directions[static_cast<int>(each.direction)])
                : "") +
           "}";
  }

  void add_launch() {
    if (convention_ == "triton") {
      add_triton_grid();
    } else {
      note(R"(it runs a thread for each element, unless you give "grid" or "threads")");
    }
    if (file_.triton) {
      if (file_.triton->shared_bytes > 0)
        add_field("shared_bytes", std::to_string(file_.triton->shared_bytes));
      if (file_.triton->cooperative) add_field("cooperative", "true");
    } else if (entry_.uses_dynamic_shared) {
      note(
          R"(it uses dynamic shared memory, and the code does not say how much: add "shared_bytes")");
    }
  }

  void add_triton_grid() {
    const Entry::Axes& strides = entry_.block_strides;
    if (first_input_.empty() ||
        std::count(strides.begin(), strides.begin() + static_cast<ptrdiff_t>(entry_.grid_axes), 0) >
            0) {
      note(R"(the code does not show its grid: add "grid", as you would give it to Triton)");
      return;
    }
    const auto output = std::find_if(drafted_.begin(), drafted_.end(), [](const Drafted& each) {
      return each.parameter.is_output();
    });
    std::vector<std::string> axes;
    for (size_t axis = 0; axis < entry_.grid_axes; ++axis) {
      const std::string extent = entry_.grid_axes == 1 ? "size(" + first_input_ + ")"
                                                       : "shape(" + output->parameter.name + ", " +
                                                             std::to_string(axis) + ")";
      axes.push_back(in_quotes("cdiv(" + extent + ", " + std::to_string(strides[axis]) + ")"));
    }
    add_field("grid", "[" + joined(axes) + "]");
    note("the grid was guessed from how the code scales its program ids");
    note(
        R"(Triton may have assumed that sizes are multiples of 16 or of a tile: state that in "require")");
  }

  const Context& context_;
  const KernelFile& file_;
  const Entry& entry_;
  std::string convention_;
  std::vector<Drafted> drafted_;
  std::string first_input_;
  std::vector<std::string> fields_;
};

}  // namespace

heddle_status import_kernel(heddle_importer* importer) {
  return detail::guard(importer->context, [&] {
    const Context context(importer->context);
    KernelFile file(context);
    // In Triton's cache, the metadata has the name that the sidecar needs.
    const std::optional<FileView> old = context.read_text(file.sidecar_path);
    if (old && old->contents.find("\"num_warps\"") != std::string_view::npos) {
      const JsonView json = context.read_json(file.sidecar_path).value();
      if (TritonMetadata::is_one(json)) {
        file.triton = TritonMetadata::read(sidecar_root(json, file.sidecar_path));
        importer->draft(importer, file.metadata_path.c_str(), std::string(old->contents).c_str());
      }
    }
    const Entry& entry =
        file.entry(std::string(context.setting("entry").text()), Origin{file.path});
    importer->draft(importer, file.sidecar_path.c_str(),
                    Drafter(context, file, entry).sidecar().c_str());
  });
}

}  // namespace heddle::ptx
