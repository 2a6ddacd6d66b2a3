#include "files/npy.hpp"

#include <doctest/doctest.h>

#include "files/checks.hpp"

using namespace heddle;
using namespace heddle::test;
using namespace std::string_literals;

namespace {

std::string file_of(const std::string& descr, const std::string& shape, const std::string& data,
                    const std::string& fortran = "False", char version = 1) {
  const std::string text =
      "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + "}\n";
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(text.size());
  return std::string(npy_magic) + version + '\0' + length + text + data;
}

Array decode(const std::string& contents) {
  std::vector<std::string> notes;
  return decode_npy(contents, notes);
}

}  // namespace

TEST_CASE("every .npy version loads") {
  for (const char version : {'\1', '\2', '\3'}) {
    const Array array = decode(file_of("'|u1'", "(2L,)", "\7\11", "False", version));
    CHECK(array.layout == Layout{types::u8, {2}});
    CHECK(items<uint8_t>(array) == std::vector<uint8_t>{7, 9});
  }
  CHECK(fails_with("version 4", [] { decode(file_of("'|u1'", "()", "x", "False", 4)); }));
}

TEST_CASE("big-endian data in Fortran order comes out little-endian and row-major") {
  const Array array = decode(file_of("'>i2'", "(2, 3)", "\0\1\0\4\0\2\0\5\0\3\1\0"s, "True"));
  CHECK(items<int16_t>(array) == std::vector<int16_t>{1, 2, 3, 4, 5, 256});
}

TEST_CASE("a structured type is a record, with each big-endian field turned") {
  const Array array = decode(file_of(
      "[('a', '>u2', (2,)), (('title', 'b'), [('c', '<u2')]), ('', '|V2')]", "(1,)", "abcdefgh"));
  CHECK(array.layout.type == Type::record(8));
  CHECK(std::string(items<char>(array).data(), 8) == "badcefgh");
}

TEST_CASE("complex128 is rounded, with a note") {
  const std::array parts = {0.1, -2.0};
  std::vector<std::string> notes;
  const Array array = decode_npy(
      file_of("'<c16'", "()", {reinterpret_cast<const char*>(parts.data()), sizeof parts}), notes);
  CHECK(array.layout == Layout{types::c64, {}});
  CHECK(items<float>(array) == std::vector{0.1F, -2.0F});
  CHECK(notes.size() == 1);
}

TEST_CASE("vectors are written as a trailing axis") {
  const std::string header = encode_npy_header({types::u8.with_lanes(3), {2}});
  CHECK(header.size() % 64 == 0);
  CHECK(decode(header + "abcdef").layout == Layout{types::u8, {2, 3}});
  const Layout widest{types::u8.with_lanes(2), {1, 1, 1, 1, 1, 1}};
  CHECK(decode(encode_npy_header(widest) + "ab").layout == widest);
}

TEST_CASE("a file that is cut anywhere is refused") {
  const std::string whole = file_of("'<f4'", "(2,)", "12345678");
  for (size_t size = 0; size < whole.size(); ++size) {
    CHECK(fails_with("cut short", [&] { decode(whole.substr(0, size)); }));
  }
}

TEST_CASE("sizes do not wrap") {
  CHECK(fails_with("cut short", [] { decode(file_of("'<f4'", "(4294967296, 4294967296)", "")); }));
  CHECK(fails_with("shape", [] { decode(file_of("'<f4'", "(18446744073709551617,)", "1234")); }));
  CHECK(fails_with("shape", [] { decode(file_of("'<f4'", "(-1,)", "")); }));
  CHECK(fails_with("limit", [] { decode(file_of("[('a', '<f4', (4294967296,))]", "()", "")); }));
}

TEST_CASE("what is not numbers is named") {
  CHECK(fails_with("Python objects", [] { decode(file_of("'|O'", "()", "")); }));
  CHECK(fails_with("text", [] { decode(file_of("'<U1'", "()", "abcd")); }));
  CHECK(fails_with("dates", [] { decode(file_of("'<M8[ns]'", "()", "12345678")); }));
  CHECK(fails_with("damaged", [] { parse_npy_header("{'descr': '<f4'}"); }));
}
