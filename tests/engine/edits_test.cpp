#include "engine/rig.hpp"

using namespace heddle;
using namespace heddle::test;

namespace {

// y counts up by `step` each frame.
const std::string counter = patch(
    "'step': {'value': 1}, 'n': {'type': 'i32', 'value': 4}",
    "'zeros': {'type': 'array.zeros', 'in': {'shape': ['n']}},"
    "'last': {'type': 'flow.delay', 'in': {'initial': 'zeros', 'next': 'sum'}},"
    "'sum': {'type': 'math.expr', 'in': {'a': 'last', 'b': 'step'}, 'set': {'code': 'a + b'}}",
    "'y': 'sum'");

void set_code(Rig& rig, const char* block, const std::string& code) {
  rig.set_setting(block, "code", ("\"" + code + "\"").c_str());
}
int64_t compiles(const Rig& rig) {
  const Json cache = rig.profile()["cache"];
  return cache["compiles"].integer() + cache["disk_hits"].integer();
}

}  // namespace

TEST_CASE("each kind of edit takes its own level, and the state goes on") {
  Rig rig(counter);
  CHECK(rig.next() == 1);
  const int64_t kernels = compiles(rig);

  rig.set_value("step", 1.0F);
  CHECK(rig.apply() == 0);
  rig.set_value("step", 10.0F);
  CHECK(rig.apply() == HEDDLE_LEVEL_HOT);
  CHECK(rig.next() == 11);

  set_code(rig, "sum", "a + 2 * b");
  rig.set_value("step", 100.0F);
  CHECK(rig.apply() == (HEDDLE_LEVEL_CODE | HEDDLE_LEVEL_HOT));
  CHECK(rig.next() == 211);
  CHECK(compiles(rig) <= kernels + 2);  // The quick one and the final one, of that kernel alone.

  rig.set_block("total", json("{'type': 'array.sum', 'in': {'x': 'sum'}}").c_str());
  rig.set_block("share", json("{'type': 'math.div', 'in': {'a': 'sum', 'b': 'total'}}").c_str());
  rig.set_output("z", "share");
  CHECK(rig.apply() == HEDDLE_LEVEL_COLD);
  CHECK(rig.next() == 411);
  CHECK(rig.floats("z") == Floats(4, 0.25F));

  const int64_t before_resize = compiles(rig);
  rig.set_value("n", 2048);
  CHECK(rig.apply() == HEDDLE_LEVEL_WARM);
  CHECK_SAYS(rig.messages(), "block \"last\": its state starts afresh");
  CHECK(rig.next() == 200);
  CHECK(rig.floats("z") == Floats(2048, 1.0F / 2048));
  CHECK(compiles(rig) == before_resize);
}

TEST_CASE("a literal takes effect whatever it is for, also while its block is being replaced") {
  const std::string zeros = "{'type': 'array.zeros', 'in': {'shape': [4, 4]}}";
  Rig rig(patch(
      "", "'z': " + zeros + ", 'list': {'type': 'array.constant', 'in': {'value': [1.0, 2.0]}}",
      "'y': 'z', 'list': 'list'"));
  rig.set_port("z", "shape", "[8, 8]");
  rig.set_value_json("list.value", "[3.0, 4.0]");
  rig.apply();
  rig.frames();
  CHECK(rig.floats().size() == 64);
  CHECK(rig.floats("list") == Floats{3, 4});

  rig.set_block(
      "z", json("{'type': 'math.expr', 'in': {'shape': 2}, 'set': {'code': 'shape'}}").c_str());
  rig.apply();
  rig.set_block("z", json("{'type': 'array.ones', 'in': {'shape': 2}}").c_str());
  rig.commit();
  rig.set_value("z.shape", 9);
  rig.apply();
  rig.frames();
  CHECK(rig.floats() == Floats(9, 1));
}

TEST_CASE("an edit that is undone before its commit plans nothing") {
  Rig rig(counter);
  rig.poll();
  set_code(rig, "sum", "a - b");
  set_code(rig, "sum", "a + b");
  CHECK(rig.apply() == 0);
  CHECK((rig.poll().events & HEDDLE_EVENT_PLAN) == 0);
}

TEST_CASE("a small resize leaves a library call in another branch as it was") {
  Rig rig(patch("'n': {'type': 'i32', 'value': 100}",
                "'a': {'type': 'array.ones', 'in': {'shape': [24, 512]}},"
                "'b': {'type': 'array.ones', 'in': {'shape': [512, 24]}},"
                "'product': {'type': 'blas.matmul', 'in': {'a': 'a', 'b': 'b'}},"
                "'ones': {'type': 'array.ones', 'in': {'shape': ['n']}}",
                "'y': 'ones', 'z': 'product'"));
  rig.frames();
  for (const int n : {101, 900, 50}) {
    rig.set_value("n", n);
    CHECK(rig.apply() == HEDDLE_LEVEL_WARM);
    rig.frames();
    CHECK(rig.floats("z") == Floats(size_t{24} * 24, 512));
  }
}

TEST_CASE("edits inside a region take the same levels") {
  for (const uint32_t flags :
       {0U, uint32_t{HEDDLE_ENGINE_NO_FUSION}}) {  // One kernel, or a conditional node.
    Rig rig(
        patch("'passes': {'type': 'i32', 'value': 3}, 'n': {'type': 'i32', 'value': 4}",
              "'ones': {'type': 'array.ones', 'in': {'shape': ['n']}},"
              "'loop': {'type': 'flow.repeat', 'in': {'count': 'passes', 'x': 'ones'}, 'body': {"
              "  'blocks': {'grow': {'type': 'math.expr', 'in': {'x': 'x', 'k': 2.0}, 'set': "
              "{'code': 'x * k'}}},"
              "  'outputs': {'x': 'grow'}}}",
              "'y': 'loop.x'"),
        {flags});
    CHECK(rig.next() == 8);
    rig.set_value("loop/grow.k", 3.0F);
    rig.set_value("passes", 2);
    CHECK(rig.apply() == HEDDLE_LEVEL_HOT);
    CHECK(rig.next() == 9);
    set_code(rig, "loop/grow", "x + k");
    CHECK(rig.apply() == HEDDLE_LEVEL_CODE);
    CHECK(rig.next() == 7);
    rig.set_value("n", 500'000);
    CHECK(rig.apply() == HEDDLE_LEVEL_WARM);
    rig.frames();
    CHECK(rig.floats() == Floats(500'000, 7));
  }
}

TEST_CASE("a failed edit leaves the last graph running, and its diagnostics clear with the fault") {
  Rig rig(counter);
  CHECK(rig.next() == 1);
  set_code(rig, "sum", "a + + c");
  rig.set_value("step", 5.0F);
  CHECK_SAYS(rig.refusal(), "block \"sum\"");
  CHECK(rig.next() == 2);  // The value waits for its commit.
  rig.set_value("step", 10.0F);
  rig.commit();
  CHECK(rig.next() == 12);
  set_code(rig, "sum", "a - b");
  rig.apply();
  CHECK(rig.messages().empty());
  CHECK(rig.next() == 2);
}

TEST_CASE("frames go on during a compile, and only the newest edit shows") {
  const Folder cache;
  Rig rig(counter, {.adjust = [&](heddle_engine_options& options) {
            options.cache_folder = cache.path.c_str();
          }});
  std::vector<heddle_ticket> tickets;
  for (const char* code : {"a - b", "a * sin(b)", "-1000 * b + 0 * cos(a)"}) {
    set_code(rig, "sum", code);
    tickets.push_back(rig.commit());
  }
  rig.set_value("step", 2.0F);  // It reaches both plans.
  rig.commit();
  float before = 0;
  REQUIRE(eventually([&] {
    const float now = rig.next();
    return now != std::exchange(before, now) + 2;
  }));
  CHECK(before == -2000);
  for (const heddle_ticket ticket : tickets) CHECK(rig.wait(ticket).succeeded);
  CHECK(rig.next() == -2000);
}

TEST_CASE("a compile that runs too long is reported and abandoned") {
  const Folder cache;
  Rig rig({.adjust = [&](heddle_engine_options& options) {
    options.cache_folder = cache.path.c_str();
    options.compile_seconds = 1e-6;
  }});
  rig.load_text(counter.c_str());
  CHECK_SAYS(rig.refusal(), "was abandoned");
}

TEST_CASE("state follows a rename, outlives disuse, and resets on request") {
  Rig rig(counter);
  rig.set_block("other",
                json("{'type': 'flow.delay', 'in': {'initial': -1.0, 'next': 'sum'}}").c_str());
  rig.set_output("z", "other");
  rig.apply();
  rig.frames(5);
  rig.rename_block("last", "memory");
  rig.apply();
  CHECK(rig.next() == 6);

  rig.set_output("y", "zeros");
  rig.set_output("z", nullptr);
  rig.apply();
  rig.frames(3);
  rig.set_output("y", "sum");
  rig.set_output("z", "other");
  rig.apply();
  CHECK(rig.next() == 7);

  rig.reset("memory");
  CHECK(rig.next() == 1);
  CHECK(rig.floats("z")[0] == 7);
  rig.reset();
  CHECK(rig.next() == 1);
  CHECK(rig.floats("z")[0] == -1);
  CHECK_THROWS_WITH(rig.reset("memori"), doctest::Contains("memory"));
}

TEST_CASE("a value set many times from temporaries holds through a rebuild") {
  Rig rig(counter);
  for (int k = 1; k <= 1000; ++k) {
    const auto name = std::make_unique<std::string>("step");
    const auto value = std::make_unique<float>(static_cast<float>(k));
    host::check(heddle_engine_set_value(rig.raw(), name->c_str(), types::f32.code(), value.get()));
    rig.commit();
  }
  rig.set_block("total", json("{'type': 'array.sum', 'in': {'x': 'sum'}}").c_str());
  rig.set_output("y", "total");
  rig.apply();
  CHECK(rig.next() == 4000);
}

TEST_CASE("what a library call froze follows every edit") {
  const auto product = [](int alpha, int inner) {
    return patch("'alpha': {'value': " + std::to_string(alpha) +
                     "}, 'k': {'type': 'i32', 'value': " + std::to_string(inner) + "}",
                 "'a': {'type': 'array.ones', 'in': {'shape': [16, 'k']}}, 'b': {'type': "
                 "'array.ones', 'in': {'shape': ['k', 16]}},"
                 "'c': {'type': 'blas.matmul', 'in': {'a': 'a', 'b': 'b', 'alpha': 'alpha'}}",
                 "'y': 'c'");
  };
  Rig rig(product(1, 64));
  CHECK(rig.next() == 64);
  rig.set_value("alpha", 3.0F);
  CHECK(rig.apply() == HEDDLE_LEVEL_RECAPTURE);
  CHECK(rig.next() == 192);
  rig.set_value("k", 32);
  rig.apply();
  rig.frames();
  CHECK(rig.floats() == Floats(256, 96));
}

TEST_CASE(
    "saving keeps order, comments, unknown fields, exact numbers and a missing plugin's blocks") {
  const std::string text = json(
      "{'heddle': 1, 'author': {'note': [1, 2.50]}, 'inputs': {'z': {'value': 0.035}, 'a': "
      "{'value': 1e-3}},\n"
      "// the reason\n"
      "'blocks': {'far': {'type': 'absent.block', 'in': {'x': 'z'}, 'set': {'mode': 'wide'}, "
      "'position': [3, 4]}},"
      "'outputs': {'y': 'far'}}");
  Rig rig(Setup{.device = "none"});
  rig.load_text(text.c_str());
  CHECK_SAYS(rig.refusal(), "absent.block");
  const std::string saved = rig.save_text();
  CHECK(parse_json(saved, "") == parse_json(text, ""));
  for (const char* kept : {"0.035", "1e-3", "2.50", "// the reason"}) CHECK_SAYS(saved, kept);
  CHECK(saved.find("\"z\"") < saved.find("\"a\""));
  rig.set_value("a", 0.1F);
  CHECK_SAYS(rig.save_text(), "\"value\": 0.1}");
}

TEST_CASE("a comment stays with its value through edits and saving") {
  Rig rig(Setup{.device = "none"});
  rig.load_text(json("{'heddle': 1, 'inputs': {\n"
                     "  'gain': {'value': 0.1}, // never more\n"
                     "  // unused\n"
                     "  'spare': {'value': 1}}}")
                    .c_str());
  rig.set_input("spare", nullptr);
  rig.set_value("gain", 0.05F);
  CHECK(rig.save_text() == json("{\n  'heddle': 1,\n  'inputs': {\n"
                                "    'gain': {'value': 0.05} // never more\n  }\n}\n"));
}

TEST_CASE("renaming a block keeps the comments on its links") {
  Rig rig(Setup{.device = "none"});
  rig.load_text(
      patch("", "'a': {'type': 'time.clock'}, 'b': {'type': 'time.clock', 'after': ['a' // why\n]}",
            "")
          .c_str());
  rig.rename_block("a", "first");
  CHECK_SAYS(rig.save_text(), "\"first\" // why");
}

TEST_CASE("a long list saves as it loads, and a patch too large to load again is not written") {
  const Folder folder;
  std::string numbers = "0";
  for (int i = 1; i < 20000; ++i) numbers += "," + std::to_string(i % 7);
  const std::string text =
      patch("", "'n': {'type': 'math.abs', 'in': {'x': [" + numbers + "]}}", "");
  const std::string file = folder.save("p.json", text);
  Rig rig(Setup{.device = "none"});
  rig.load_file(file.c_str());
  rig.save_file(file.c_str());
  const std::string saved = read_whole_file(file, UINT32_MAX);
  CHECK(saved.size() < 2 * text.size());
  CHECK(parse_json(saved, "") == parse_json(text, ""));
  rig.set_setting("n", "note", ('"' + std::string(33 << 20, 'x') + '"').c_str());
  CHECK_THROWS_WITH(rig.save_file(file.c_str()), doctest::Contains("would not load again"));
  CHECK(read_whole_file(file, UINT32_MAX) == saved);
}

TEST_CASE("a file that was missing is found by a later edit") {
  const Folder folder;
  Rig rig(patch("", "", ""));
  const std::string late = json("{'type': '" + (folder.path / "late.json").string() + "'}");
  rig.set_block("late", late.c_str());
  CHECK_SAYS(rig.refusal(), "late.json");
  folder.save("late.json", patch("", "", "'out': 7.0"));
  rig.set_output("y", "late");
  rig.apply();
  CHECK(rig.next() == 7);
}
