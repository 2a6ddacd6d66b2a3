# Run by heddle_embed() with -DINPUT and -DOUTPUT. Bytes, because MSVC limits a string's length.
cmake_path(GET INPUT FILENAME name)
string(MAKE_C_IDENTIFIER "${name}" symbol)
file(READ "${INPUT}" bytes HEX)
string(REGEX REPLACE "(................................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}" "#pragma once
static const unsigned char ${symbol}[] = {
${bytes}0};
#ifdef __cplusplus
#include <string_view>
[[maybe_unused]] static const std::string_view ${symbol}_text(
    reinterpret_cast<const char*>(${symbol}), sizeof ${symbol} - 1);
#endif
")
