/* A plugin in plain C. Every struct starts with its size, and zero is every other field's default.
 */
#include <heddle/plugin.h>

#define F32 HEDDLE_TYPE(HEDDLE_F32, 1)
#define INPUT_COUNT 3

static const heddle_port inputs[INPUT_COUNT] = {
    {sizeof(heddle_port), .name = "x", .help = "The signal.", .type = F32},
    {sizeof(heddle_port), .name = "gain", .help = "The factor.", .type = F32, .default_json = "2"},
    {sizeof(heddle_port), .name = "offset", .help = "What is added afterwards.", .type = F32,
     .default_json = "0"}};
static const heddle_port output = {sizeof output, .name = "out", .help = "The result."};

/* A map is a function of one element. The engine fuses it with the maps around it. */
static heddle_status plan(heddle_planner* planner) {
  heddle_map_input reads[INPUT_COUNT];
  for (size_t i = 0; i < INPUT_COUNT; ++i) {
    const char* name = inputs[i].name;
    reads[i] =
        (heddle_map_input){sizeof reads[i], .value = planner->input(planner, name), .name = name};
  }
  const heddle_map_output write = {sizeof write, .type = F32, .name = "out"};
  const heddle_map_step step = {sizeof step,       .body = "out = x * gain + offset;",
                                .inputs = reads,   .input_count = INPUT_COUNT,
                                .outputs = &write, .output_count = 1};
  heddle_value result = 0;
  planner->map(planner, &step, &result); /* A failure is reported, and fails the next call too. */
  return planner->set_output(planner, "out", result);
}

static const heddle_block_type gain = {sizeof gain,
                                       .id = "example.gain",
                                       .help = "Scales a signal, and adds an offset.",
                                       .inputs = inputs,
                                       .input_count = INPUT_COUNT,
                                       .outputs = &output,
                                       .output_count = 1,
                                       .plan = plan};
static const heddle_block_type* const block_types[] = {&gain};

static const heddle_plugin plugin = {sizeof plugin,
                                     .abi_major = HEDDLE_ABI_MAJOR,
                                     .abi_minor = HEDDLE_ABI_MINOR,
                                     .id = "example",
                                     .version = "0.1.0",
                                     .block_types = block_types,
                                     .block_type_count = 1};

HEDDLE_PLUGIN_EXPORT heddle_status heddle_plugin_entry(const heddle_host* host,
                                                       const heddle_plugin** made) {
  (void)host;
  *made = &plugin;
  return HEDDLE_OK;
}
