// A commit takes effect whole or not at all, and a failed one loses nothing.
#include <cmath>

#include "engine/rig.hpp"

using namespace heddle;
using namespace heddle::test;

namespace {

const std::string weighted = patch("'x': {'type': 'f32'}, 'w': {'type': 'f32'}, 'k': {'value': 1}",
                                   "'sum': {'type': 'math.expr', 'in': {'x': 'x', 'w': 'w', 'k': "
                                   "'k'}, 'set': {'code': 'x * k + w'}}",
                                   "'y': 'sum'");
const std::string counter =
    patch("'n': {'type': 'i64', 'value': 4}",
          "'zeros': {'type': 'array.zeros', 'in': {'shape': ['n']}},"
          "'last': {'type': 'flow.delay', 'in': {'initial': 'zeros', 'next': 'sum'}},"
          "'sum': {'type': 'math.add', 'in': {'a': 'last', 'b': 1.0}}",
          "'y': 'sum'");

void upload(Rig& rig, const char* input, size_t size, float value) {
  rig.wait();
  REQUIRE(
      rig.upload(input, {types::f32, {static_cast<int64_t>(size)}}, Floats(size, value).data()));
}

Rig started() {
  Rig rig;
  rig.load_text(weighted.c_str());
  upload(rig, "x", 3, 1);
  upload(rig, "w", 3, 0);
  rig.apply();
  return rig;
}

}  // namespace

TEST_CASE("an upload waits for the rest of its commit, and later ones reach both plans") {
  Rig rig = started();
  upload(rig, "x", 3, 7);
  rig.set_value("k", 2.0F);
  rig.set_port("sum", "w", "\"nothing\"");
  rig.refusal();
  CHECK(rig.next() == 1);
  upload(rig, "x", 3, 5);
  rig.apply();
  CHECK(rig.next() == 5);
  rig.set_port("sum", "w", "\"w\"");
  rig.apply();
  CHECK(rig.next() == 10);
}

TEST_CASE("data that did not fit fails each time that it is sent") {
  Rig rig = started();
  for (int time = 0; time < 2; ++time) {
    upload(rig, "x", 2, 9);
    CHECK_SAYS(rig.refusal(), "does not broadcast");
    CHECK(rig.next() == 1);
  }
  upload(rig, "w", 2, 1);
  rig.apply();
  CHECK(rig.next() == 10);
}

TEST_CASE("undoing a failed edit brings back an input's data, and a renamed block's state") {
  Rig rig = started();
  rig.set_input("x", R"({"type": "f64"})");
  rig.refusal();
  rig.load_text(weighted.c_str());
  rig.apply();
  CHECK(rig.next() == 1);

  Rig counting(counter);
  counting.frames(5);
  counting.rename_block("last", "other");
  counting.set_output("y", "nothing");
  counting.refusal();
  counting.load_text(counter.c_str());
  counting.apply();
  CHECK(counting.next() == 6);
  counting.rename_block("last", "other");
  counting.reset("other");
  counting.apply();
  CHECK(counting.next() == 1);
}

TEST_CASE("a size that is turned and turned back leaves no trace") {
  Rig rig(counter);
  rig.frames(5);
  rig.set_value("n", int64_t{250'000'000'000});
  CHECK_SAYS(rig.refusal(), "no room");
  rig.set_value("n", int64_t{4});
  rig.apply();
  CHECK(eventually([&] { return rig.messages().empty(); }));
  CHECK(rig.next() == 6);
}

TEST_CASE("a default file is read when it comes, and again when it changes") {
  const Folder folder;
  Rig rig;
  rig.load_file(
      folder.save("p.json", patch("'x': {'type': 'f32', 'file': 'x.npy'}", "", "'y': 'x'"))
          .c_str());
  CHECK_SAYS(rig.refusal(), "x.npy");
  for (const int64_t size : {1, 2}) {
    const heddle_layout layout = Layout{types::f32, {size}}.to_abi();
    host::check(
        heddle_array_write((folder.path / "x.npy").c_str(), &layout, Floats(size, 3).data()));
    REQUIRE(rig.wait(rig.reload()).succeeded);
    rig.frames();
    CHECK(rig.floats() == Floats(size, 3));
  }
}

TEST_CASE("an infinite literal keeps a patch in f32, and copying state leaves other blocks alone") {
  Rig rig(counter);
  rig.frames(2);
  Rig other(patch("", "", "'y': 1.0"));
  rig.copy_state_from(other);
  CHECK(rig.next() == 3);
  rig.set_value("sum.b", double{INFINITY});
  rig.apply();
  CHECK(rig.output_layout("y").type == types::f32);
}
