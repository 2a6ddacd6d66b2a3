// Reads the declarations of a PTX file. The driver checks the instructions.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "module.hpp"

namespace heddle::ptx {
namespace {

constexpr const char* cut_short = "the PTX is cut short. Copy or generate it again";

bool is_word_character(char each) {
  return std::isalnum(static_cast<unsigned char>(each)) != 0 ||
         std::string_view("_$%.:").find(each) != std::string_view::npos;
}

class Lexer {
 public:
  explicit Lexer(std::string_view text) : text_(text), rest_(text) { advance(); }

  // Empty at the end.
  std::string_view peek() const { return token_; }
  std::string_view next() {
    if (token_.empty()) fail(cut_short);
    const std::string_view token = token_;
    advance();
    return token;
  }
  bool take(std::string_view token) { return token_ == token && !next().empty(); }

  uint64_t number() {
    const std::string_view token = next();
    const bool hexadecimal = token.starts_with("0x");
    uint32_t value = 0;
    const auto result = std::from_chars(token.data() + (hexadecimal ? 2 : 0),
                                        token.data() + token.size(), value, hexadecimal ? 16 : 10);
    if (result.ec != std::errc()) fail("expected a number, not \"" + std::string(token) + "\"");
    return value;
  }

  [[noreturn]] void fail(const std::string& text) const {
    const auto breaks = std::count(text_.data(), rest_.data(), '\n');
    throw ModuleError(token_.empty() ? cut_short : text, static_cast<uint32_t>(breaks) + 1);
  }

 private:
  void skip_past(std::string_view end, size_t from) {
    const size_t at = rest_.find(end, from);
    rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + end.size());
  }

  void advance() {
    while (!rest_.empty()) {
      if (rest_.starts_with("//") || rest_.starts_with(".loc\t") || rest_.starts_with(".loc ")) {
        skip_past("\n", 2);  // .loc is the one line in a body that has no semicolon.
      } else if (rest_.starts_with("/*")) {
        skip_past("*/", 2);
      } else if (rest_[0] == '"') {
        skip_past("\"", 1);
      } else if (static_cast<unsigned char>(rest_[0]) <= ' ') {
        rest_.remove_prefix(1);
      } else {
        break;
      }
    }
    const auto* end =
        std::find_if_not(rest_.data(), rest_.data() + rest_.size(), is_word_character);
    token_ = rest_.substr(0, std::max<size_t>(static_cast<size_t>(end - rest_.data()), 1));
    rest_.remove_prefix(token_.size());
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view token_;
};

// A word such as ".u64", or several run together, as in ".ptr.global.align".
void read_attributes(std::string_view word, Lexer& lexer, Slot& slot) {
  while (word.size() > 1) {
    const std::string_view part = word.substr(0, word.find('.', 1));
    word.remove_prefix(part.size());
    uint32_t bits = 0;
    if (part.size() > 2) std::from_chars(part.data() + 2, part.data() + part.size(), bits);
    if (part == ".align") {
      lexer.number();
    } else if (part == ".ptr") {
      slot.kind = Slot::Kind::Pointer;
    } else if (part == ".texref" || part == ".surfref" || part == ".samplerref") {
      lexer.fail("texture and surface parameters are not supported");
    } else if (bits > 0 && bits <= 128) {
      slot.declared = part;
      slot.size = size_t{(bits + 7) / 8} * (part.ends_with("x2") ? 2 : 1);
      if (part[1] == 'f') slot.kind = Slot::Kind::Float;
      if (part[1] == 'u' || part[1] == 's') slot.kind = Slot::Kind::Integer;
    }
  }
}

Slot read_slot(Lexer& lexer) {
  if (!lexer.peek().starts_with(".param")) lexer.fail("expected \".param\" in the entry's list");
  Slot slot;
  while (lexer.peek().starts_with('.')) read_attributes(lexer.next(), lexer, slot);
  if (slot.size == 0) lexer.fail("this parameter has no type");
  slot.name = lexer.next();
  if (lexer.take("[")) {
    const uint64_t count = lexer.number();
    if (!lexer.take("]")) lexer.fail("expected \"]\"");
    slot.size *= count;
    slot.declared += "[" + std::to_string(count) + "]";
    slot.kind = Slot::Kind::Unknown;
    slot.is_aggregate = true;
  }
  return slot;
}

Entry::Axes read_axes(Lexer& lexer) {
  Entry::Axes axes = {lexer.number(), 1, 1};
  for (size_t i = 1; i < axes.size() && lexer.take(","); ++i) axes[i] = lexer.number();
  return axes;
}

// Up to the brace that closes one that was just read.
std::vector<std::string_view> read_braced(Lexer& lexer) {
  std::vector<std::string_view> tokens;
  for (size_t depth = 1;;) {
    const std::string_view token = lexer.next();
    if (token == "{") ++depth;
    if (token == "}" && --depth == 0) return tokens;
    tokens.push_back(token);
  }
}

// Empty if it is only declared here.
std::optional<Entry> read_entry(Lexer& lexer, const std::set<std::string_view>& dynamic_shared) {
  Entry entry;
  entry.name = lexer.next();
  if (lexer.take("(") && !lexer.take(")")) {
    do {
      entry.slots.push_back(read_slot(lexer));
    } while (lexer.take(","));
    if (!lexer.take(")")) lexer.fail("expected \",\" or \")\" after a parameter");
  }
  for (std::string_view token = lexer.next(); token != "{"; token = lexer.next()) {
    if (token == ";") return std::nullopt;
    if (token == ".pragma") lexer.take(";");
    if (token == ".reqntid") entry.required_block = read_axes(lexer);
    if (token == ".maxntid") entry.largest_block = read_axes(lexer);
    if (token == ".reqnctapercluster") entry.required_cluster = read_axes(lexer);
  }
  const std::vector<std::string_view> body = read_braced(lexer);
  entry.uses_dynamic_shared = std::any_of(body.begin(), body.end(), [&](std::string_view token) {
    return dynamic_shared.contains(token);
  });
  analyse_body(body, entry);
  return entry;
}

}  // namespace

Module parse_ptx(std::string_view text) {
  Lexer lexer(text);
  if (!lexer.peek().empty() && lexer.peek() != ".version") {
    throw ModuleError("this is not PTX, which starts with \".version\". nvcc writes it with -ptx");
  }
  Module module;
  module.from_llvm = text.substr(0, 200).find("LLVM NVPTX") != std::string_view::npos;
  module.from_numba = text.find("NumbaEnv") != std::string_view::npos;
  std::set<std::string_view> dynamic_shared;
  do {
    const std::string_view token = lexer.next();
    if (token == ".entry") {
      if (auto entry = read_entry(lexer, dynamic_shared))
        module.entries.push_back(std::move(*entry));
    } else if (token == "{") {
      read_braced(lexer);
    } else if (token == ".address_size" && lexer.number() != 64) {
      lexer.fail("this PTX has 32-bit addresses. Compile it for 64 bits");
    } else if (token == ".extern" && lexer.take(".shared")) {
      std::string_view name;
      while (lexer.peek() != "[" && lexer.peek() != ";") name = lexer.next();
      dynamic_shared.insert(name);
    }
  } while (!lexer.peek().empty());
  return module;
}

}  // namespace heddle::ptx
