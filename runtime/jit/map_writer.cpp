#include "jit/map_writer.hpp"

namespace heddle::jit {
namespace {

// A resident loop keeps its scalars in each block's shared memory.
Text address(const char* field, size_t n, Type type, uint32_t slot) {
  return slot == plan::no_slot ? Text().add("a.", field, n)
                               : Text().add("loop.at<", type, ">(", slot, ")");
}

}  // namespace

Text MapWriter::rows() const {
  return code_.count != plan::no_variable ? Text().add("v", code_.count)
                                          : Text().add("a.domain.axes[0].extent");
}

Text MapWriter::field(uint32_t n) const {
  return address("field", n, code_.variables[n].type, code_.variables[n].slot);
}

Text MapWriter::target(size_t result) const {
  return address("result", result, code_.stored_type(code_.results[result]),
                 code_.results[result].slot);
}

void MapWriter::write(Text& out) {
  Text types;
  Text body;
  write_uniform_part();
  if (code_.drive != Drive::Single) write_elements(types, body);
  for (size_t n = 0; code_.drive == Drive::Single && n < code_.results.size(); ++n)
    body.line("  *", target(n), " = v", code_.results[n].variable, ";");

  out.line("#line 1 \"kernel\"").line("using Index = ", code_.wide ? "i64;" : "i32;");
  write_fields(out);
  out.add(types);
  if (style_.in_loop) {
    out.line("HD_FN void run(const Arguments& a, Resident& loop) {");
  } else {
    out.line("HD_KERNEL(", code_.block_size(), ") {");
  }
  out.add(once_, body).line("}");
}

void MapWriter::write_fields(Text& out) const {
  Text fields;
  if (code_.drive != Drive::Single) fields.line("  Domain<", code_.rank, "> domain;");
  for (size_t n = 0; n < code_.variables.size(); ++n) {
    const MapCode::Variable& variable = code_.variables[n];
    const bool writes = variable.role == Role::Writer || variable.role == Role::Pointer;
    if (!variable.has_field()) continue;
    if (variable.role == Role::Value) {
      fields.line("  alignas(8) ", variable.type, " field", n, ";");
    } else {
      fields.line("  alignas(8) ", writes ? "" : "const ", variable.type, "* field", n, ";");
    }
    if ((variable.role == Role::Gather || variable.role == Role::Writer) && variable.rank > 0)
      fields.line("  i64 extents", n, "[", variable.rank, "];");
  }
  for (size_t n = 0; n < code_.results.size(); ++n)
    fields.line("  alignas(8) ", code_.stored_type(code_.results[n]), "* result", n, ";");
  if (code_.reduces()) fields.line("  Reduction reduction;");
  out.line("struct Arguments {")
      .add(fields.str().empty() ? "  i64 unused;\n" : fields.str())
      .line("};");
}

// The guard comes as early as it can, so that a resting kernel reads nothing else.
void MapWriter::write_uniform_part() {
  size_t call = 0;
  const auto catch_up = [&](uint32_t variable) {
    while (code_.variables[variable].role == Role::Local && !declared_[variable])
      write_call(code_.calls[call++], once_);
    declare(variable);
  };
  Text any;
  for (const uint32_t flag : code_.guard) {
    catch_up(flag);
    any.add(" && !v", flag);
  }
  if (!code_.guard.empty()) once_.line("  if (true", any, ") return;");
  if (code_.count != plan::no_variable) catch_up(code_.count);
  for (; call < code_.calls.size(); ++call) {
    if (code_.calls[call].rank == 0) write_call(code_.calls[call], once_);
  }
}

void MapWriter::declare(uint32_t n) {
  const MapCode::Variable& variable = code_.variables[n];
  if (variable.count != plan::no_variable) declare(variable.count);
  if (variable.rank > 0 && variable.role != Role::Gather && variable.role != Role::Writer &&
      variable.role != Role::Pointer)
    return declare_element(n);
  if (declared_[n]) return;
  declared_[n] = true;
  if (variable.role == Role::Local) return void(once_.line("  ", variable.type, " v", n, "{};"));
  Text opened;
  opened.add(">>(", field(n));
  if (variable.rank > 0) {
    opened.add(", a.extents", n, ", ",
               variable.count != plan::no_variable ? "v" + std::to_string(variable.count) : "-1");
  }
  once_.add("  const auto v", n, " = ");
  if (variable.role == Role::Gather) {
    once_.line("open<Reader<", variable.type, ", ", variable.rank, ", Edge(", variable.edge,
               "), Index", opened, ");");
  } else if (variable.role == Role::Writer) {
    once_.line("open<Writer<", variable.type, ", ", variable.rank, ", Index", opened, ");");
  } else if (variable.role == Role::Stencil) {
    once_.line("stencil_at<Edge(", variable.edge, ")>(", field(n), ", Element<0, Index>{}, -1);");
  } else if (variable.role == Role::Value && variable.slot != plan::no_slot) {
    once_.line("u64(", field(n), ");");  // A region's handle.
  } else {
    once_.line(variable.role == Role::Scalar ? "*" : "", field(n), ";");
  }
}

void MapWriter::write_call(const MapCode::Call& call, Text& out) {
  Text arguments;
  bool scatters = false;
  for (const uint32_t variable : call.variables) {
    declare(variable);
    arguments.add(", v", variable);
    scatters |= code_.variables[variable].role == Role::Writer;
  }
  Text here;
  if (functions_[call.function].uses_position() && call.rank == 0)
    here.add(", Element<0, Index>{}");
  if (functions_[call.function].uses_position() && call.rank > 0)
    here.add(", chunk.element<", call.rank, ", ", call.stretched, ">(k)");
  out.line(call.rank == 0 ? "  "
           : scatters     ? "      if (k < chunk.valid) "
                          : "      ",
           "map", call.function, "::heddle_run(", Text().add(arguments, here).str().substr(2),
           ");");
}

void write_map(const plan::MapCode& code, MapWriter::Functions functions, Style style, Text& out) {
  std::unique_ptr<MapWriter> writer =
      style.quick ? make_flat_writer(code, functions, style) : nullptr;
  if (code.drive == plan::MapCode::Drive::Tiles) writer = make_tile_writer(code, functions, style);
  if (!writer) writer = make_chunk_writer(code, functions, style);
  writer->write(out);
}

}  // namespace heddle::jit
