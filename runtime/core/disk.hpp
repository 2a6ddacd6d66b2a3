// Whole files, read and written safely.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace heddle {

namespace fs = std::filesystem;

// Text is UTF-8 everywhere, which on Windows is not what fs::path assumes.
fs::path to_path(std::string_view utf8);
std::string to_utf8(const fs::path& path);

// Throws HEDDLE_NOT_FOUND or HEDDLE_IO_ERROR, naming the file.
std::string read_whole_file(const fs::path& path, uint64_t max_bytes);

// Writes beside the file and renames, so that a reader or a crash never sees half of it. A
// `durable` file also outlasts a power cut, which takes some milliseconds.
void replace_file(const fs::path& path, std::initializer_list<std::string_view> parts,
                  bool durable = false);

// Differs between calls, threads and processes.
std::string unique_name();

}  // namespace heddle
