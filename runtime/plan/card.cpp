#include "plan/card.hpp"

#include <charconv>

#include "plan/plan.hpp"

namespace heddle::plan {
namespace {

struct CardFamily {
  std::string_view name;
  CardLimits limits;
};

constexpr uint32_t kib = 1024;
constexpr uint64_t gib = uint64_t{1} << 30;

// The architectures' limits, with the size of a modest card of each.
constexpr CardFamily card_families[] = {{"turing", {75, 24, 1024, 16, 64 * kib, 6 * gib}},
                                        {"sm_80", {80, 56, 2048, 32, 163 * kib, 24 * gib}},
                                        {"ampere", {86, 20, 1536, 16, 99 * kib, 8 * gib}},
                                        {"ada", {89, 24, 1536, 24, 99 * kib, 8 * gib}},
                                        {"hopper", {90, 114, 2048, 32, 227 * kib, 80 * gib}},
                                        {"sm_100", {100, 148, 2048, 32, 227 * kib, 180 * gib}},
                                        {"blackwell", {120, 20, 1536, 24, 99 * kib, 8 * gib}}};

std::string architecture_name(int capability) { return "sm_" + std::to_string(capability); }

CardLimits family_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CardFamily& family : card_families) {
    if (name == family.name || name == architecture_name(family.limits.capability))
      return family.limits;
    names.push_back(family.name);
  }
  throw Error(in_quotes(name) + " is not a card." + suggestion(name, names) +
                  " Use turing (sm_75), sm_80, ampere (sm_86), ada (sm_89), hopper (sm_90), sm_100 "
                  "or blackwell (sm_120)",
              HEDDLE_INVALID_ARGUMENT);
}

uint64_t amount_in(std::string_view field, uint64_t most, bool is_bytes) {
  const std::string_view text = field.substr(std::min(field.find('='), field.size() - 1) + 1);
  uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const std::string_view unit(std::from_chars(text.data(), end, number).ptr, end);
  const int shift = unit == "kib" ? 10 : unit == "mib" ? 20 : unit == "gib" ? 30 : 0;
  if ((unit.empty() || (is_bytes && shift > 0)) && number > 0 && number <= most >> shift)
    return number << shift;
  throw Error(
      "the card's " + in_quotes(field) + " needs a whole number from 1 to " +
          (is_bytes ? size_text(most) + ", of bytes, KiB, MiB or GiB" : std::to_string(most)),
      HEDDLE_INVALID_ARGUMENT);
}

// PTX runs on every later card, unless a letter follows its target. Machine code keeps to a family.
void hold_code_to_card(const Code& code, const CardLimits& card) {
  const std::string_view text = code.text;
  int target = 0;
  char letter = 0;
  if (code.kind == Code::Kind::Ptx) {
    constexpr std::string_view directive = ".target sm_";
    const size_t at = text.find(directive);
    if (at == std::string_view::npos) return;
    letter = *std::from_chars(&text[at] + directive.size(), text.data() + text.size(), target).ptr;
  } else if (code.kind == Code::Kind::Cubin && text.starts_with("\177ELF") && text.size() >= 64) {
    constexpr size_t abi_version = 8;
    constexpr size_t flags = 48;
    target = static_cast<uint8_t>(text[text[abi_version] >= 8 ? flags + 1 : flags]);
    letter = 'f';
  }
  if (target <= card.capability && (letter != 'a' || target == card.capability) &&
      (letter != 'f' || target / 10 == card.capability / 10))
    return;
  throw Error("the kernel was built for " + architecture_name(target) + (letter == 'a' ? "a" : "") +
              ", which an " + card.name() + " cannot run. Build it again for " +
              architecture_name(card.capability));
}

}  // namespace

CardLimits CardLimits::parse(std::string_view text) {
  std::string spelled = lower_case(std::string(text));
  std::erase(spelled, ' ');
  std::string_view rest = spelled;
  const auto next_field = [&] {
    const std::string_view field = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(field.size() + 1, rest.size()));
    return field;
  };
  CardLimits card = family_named(next_field());
  const uint32_t most_shared = card.shared_bytes;
  while (!rest.empty()) {
    const std::string_view field = next_field();
    const std::string_view key = field.substr(0, field.find('='));
    if (key == "multiprocessors") {
      card.multiprocessors = static_cast<uint32_t>(amount_in(field, 1024, false));
    } else if (key == "shared") {
      card.shared_bytes = static_cast<uint32_t>(amount_in(field, most_shared, true));
    } else if (key == "memory") {
      card.memory_bytes = amount_in(field, 4096 * gib, true);
    } else {
      throw Error("a card has no " + in_quotes(key) +
                      R"(. It has "multiprocessors", "shared" and "memory", as in )"
                      "turing,multiprocessors=14,memory=4GiB",
                  HEDDLE_INVALID_ARGUMENT);
    }
  }
  return card;
}

std::string CardLimits::name() const { return architecture_name(capability) + " card"; }

uint64_t CardLimits::resident_blocks(uint64_t block_threads, uint64_t block_shared_bytes) const {
  return multiprocessors *
         std::min({uint64_t{blocks_each}, threads_each / std::max<uint64_t>(block_threads, 1),
                   shared_bytes / std::max<uint64_t>(block_shared_bytes, 1)});
}

void hold_to_card(const Step& step, const CardLimits& card, uint64_t static_shared_bytes) {
  if (!step.code) return;
  const Launch& launch = step.launch;
  const auto require = [&](uint64_t asked, uint64_t limit, const std::string& what) {
    if (asked <= limit) return;
    throw Error("the launch asks for " + std::to_string(asked) + " " + what +
                ", and the limit of an " + card.name() + " is " + std::to_string(limit));
  };
  hold_code_to_card(*step.code, card);
  const uint64_t shared = launch.shared_bytes + static_shared_bytes;
  require(shared, card.shared_bytes, "bytes of shared memory");
  if (launch.cluster != Launch::Axes{} && card.capability < 90)
    throw Error("the launch asks for clusters, which an " + card.name() + " lacks");
  require(launch.block[2], 64, "threads along z");
  const uint64_t threads = launch.block[0] * launch.block[1] * launch.block[2];
  require(threads, 1024, "threads in a block");
  if (launch.strides) return;
  uint64_t blocks = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    uint64_t along = launch.grid[axis];
    if (launch.threads[axis] > 0 && threads > 0)
      along = std::max(along, (launch.threads[axis] - 1) / launch.block[axis] + 1);
    require(along, axis == 0 ? INT32_MAX : UINT16_MAX, std::string("blocks along ") + "xyz"[axis]);
    blocks *= along;
  }
  if (launch.cooperative)
    require(blocks, card.resident_blocks(threads, shared), "blocks at once, being cooperative");
}

void hold_to_card(const Plan& plan, const CardLimits& card) {
  Diagnostics found;
  for (const Step& step : plan.steps) {
    try {
      if (!step.is_second_pass) hold_to_card(step, card);
    } catch (const Error& error) {
      found.error(plan.site(step).place(), plan.within(step) + error.what());
    }
  }
  if (const uint64_t bytes = plan.device_bytes(); bytes > card.memory_bytes) {
    const Buffer& largest = *std::ranges::max_element(plan.buffers, {}, &Buffer::bytes);
    found.error(plan.site(largest.block).place(),
                "the patch's buffers take " + size_text(bytes) + ", and the " + card.name() +
                    " has " + size_text(card.memory_bytes) + ". The largest is here, with " +
                    size_text(largest.bytes));
  }
  if (found.error_count() > 0) throw PlacedError(found);
}

}  // namespace heddle::plan
