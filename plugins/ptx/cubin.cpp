// Reads the kernels' names and parameter sizes from a cubin, which is an ELF file.
#include <cstring>
#include <map>

#include "module.hpp"

namespace heddle::ptx {
namespace {

constexpr uint16_t cuda_machine = 190;
constexpr size_t max_slots = 8192;

// The records of a ".nv.info" section.
constexpr uint8_t format_with_payload = 4;
constexpr uint8_t largest_block = 0x05;
constexpr uint8_t required_block = 0x10;
constexpr uint8_t parameter = 0x17;
constexpr uint8_t large_parameter = 0x45;

std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw ModuleError("the cubin is cut short or damaged. Copy or generate it again");
  }
  return bytes.substr(offset, size);
}

template <class T>
T load(std::string_view bytes, uint64_t offset) {
  T value;
  std::memcpy(&value, part(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

// By name: each section's header.
std::map<std::string_view, std::string_view> sections_of(std::string_view elf) {
  const uint64_t header_size = load<uint16_t>(elf, 58);
  const uint64_t count = load<uint16_t>(elf, 60);
  const std::string_view headers = part(elf, load<uint64_t>(elf, 40), count * header_size);
  part(elf, load<uint64_t>(elf, 32), uint64_t{load<uint16_t>(elf, 54)} * load<uint16_t>(elf, 56));
  const auto header = [&](uint64_t index) {
    return part(headers, index * header_size, header_size);
  };
  const std::string_view names_header = header(load<uint16_t>(elf, 62));
  const std::string_view names =
      part(elf, load<uint64_t>(names_header, 24), load<uint64_t>(names_header, 32));
  std::map<std::string_view, std::string_view> sections;
  for (uint64_t i = 0; i < count; ++i) {
    const auto start = load<uint32_t>(header(i), 0);
    sections[part(names, start, names.find('\0', start) - start)] = header(i);
  }
  return sections;
}

Entry read_entry(std::string_view name, std::string_view info) {
  Entry entry;
  entry.name = name;
  for (uint64_t at = 0; at < info.size();) {
    const auto attribute = load<uint8_t>(info, at + 1);
    const bool has_payload = load<uint8_t>(info, at) == format_with_payload;
    const std::string_view payload =
        part(info, at + 4, has_payload ? load<uint16_t>(info, at + 2) : 0);
    at += 4 + payload.size();
    if (attribute == largest_block || attribute == required_block) {
      (attribute == largest_block ? entry.largest_block : entry.required_block) = Entry::Axes{
          load<uint32_t>(payload, 0), load<uint32_t>(payload, 4), load<uint32_t>(payload, 8)};
    } else if (attribute == parameter || attribute == large_parameter) {
      const size_t position = load<uint16_t>(payload, 4);
      if (position >= max_slots) throw ModuleError("the cubin is damaged");
      entry.slots.resize(std::max(entry.slots.size(), position + 1));
      entry.slots[position].size =
          attribute == parameter ? load<uint32_t>(payload, 8) >> 18 : load<uint16_t>(payload, 8);
    }
  }
  return entry;
}

}  // namespace

Module parse_cubin(std::string_view bytes) {
  if (!bytes.starts_with(cubin_magic) || load<uint16_t>(bytes, 18) != cuda_machine) {
    throw ModuleError("this is not a cubin. nvcc writes one with -cubin");
  }
  constexpr std::string_view prefix = ".nv.info.";
  const auto sections = sections_of(bytes);
  Module module;
  module.from_numba = bytes.find("NumbaEnv") != std::string_view::npos;
  for (const auto& [section, header] : sections) {
    if (!section.starts_with(prefix)) continue;
    const std::string name(section.substr(prefix.size()));
    if (!sections.contains(".nv.constant0." + name))
      continue;  // Only a kernel has parameters there.
    module.entries.push_back(
        read_entry(name, part(bytes, load<uint64_t>(header, 24), load<uint64_t>(header, 32))));
  }
  return module;
}

}  // namespace heddle::ptx
