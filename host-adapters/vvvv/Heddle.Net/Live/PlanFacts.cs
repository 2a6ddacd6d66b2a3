using System.Globalization;
using System.Text.Json;

namespace Heddle.Live;

/// <summary>What tooltips and nodes ask about the running plan. The report is read at most once for each plan.</summary>
internal sealed class PlanFacts(Engine? engine)
{
    private Dictionary<(string Path, string Port), Layout>? layouts;

    public Layout? LayoutOf(string? path, string port) =>
        path is not null && (layouts ??= ReadLayouts()).TryGetValue((path, port), out Layout layout) ? layout : null;

    public bool HasOutput(string name) => LayoutOf(name, "") is not null;

    /// <summary>Empty unless steps are profiled. A region or a patch file has the time of all that is in it.</summary>
    public string TimeOf(string? path)
    {
        if (path is null || engine is null || !engine.ReportProfile().TryGetProperty("steps", out JsonElement steps)) return "";
        bool IsWithin(JsonElement block) => block.GetString() == path || block.GetString()!.StartsWith(path + "/", StringComparison.Ordinal);
        var touching = steps.EnumerateArray().Select(step => (Step: step, Blocks: step.GetProperty("blocks").EnumerateArray().ToList()))
            .Where(each => each.Blocks.Any(IsWithin)).ToList();
        if (touching.Count == 0) return "";
        // A region's own step already spans its body.
        var spanning = touching.FindAll(each => each.Step.GetProperty("kind").GetString() is "loop" or "branch" && each.Blocks[0].GetString() == path);
        double seconds = (spanning.Count > 0 ? spanning : touching).Sum(each => each.Step.GetProperty("seconds").GetDouble());
        bool fused = touching.Any(each => !each.Blocks.All(IsWithin));
        return string.Create(CultureInfo.InvariantCulture, $", {seconds * 1000:0.000} ms{(fused ? " with the blocks that it is fused with" : "")}");
    }

    private Dictionary<(string, string), Layout> ReadLayouts()
    {
        Dictionary<(string, string), Layout> found = [];
        if (engine is null) return found;
        JsonElement plan = engine.ReportPlan();
        void Add(string path, string port, JsonElement json)
        {
            if (!json.TryGetProperty("shape", out JsonElement shape)) return;
            long[] extents = [.. shape.EnumerateArray().Select(extent => extent.GetInt64())];
            found[(path, port)] = new(ElementType.Parse(json.GetProperty("type").GetString()!), new Shape(extents), json.GetProperty("counted").GetBoolean());
        }
        foreach (JsonElement end in plan.GetProperty("inputs").EnumerateArray().Concat(plan.GetProperty("outputs").EnumerateArray()))
            Add(end.GetProperty("name").GetString()!, "", end);
        foreach (JsonElement block in plan.GetProperty("blocks").EnumerateArray())
        {
            foreach (JsonElement output in block.GetProperty("outputs").EnumerateArray())
                Add(block.GetProperty("path").GetString()!, output.GetProperty("port").GetString()!, output);
        }
        return found;
    }
}
