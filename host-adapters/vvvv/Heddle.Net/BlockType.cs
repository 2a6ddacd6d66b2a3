using System.Text.Json;
using System.Text.Json.Serialization;

namespace Heddle;

/// <summary>An input or output. <c>Takes</c> is "value", "shape" or "array".</summary>
public sealed record PortInfo(string Name, string Help = "", string Type = "any", bool Optional = false, string Takes = "value", JsonElement? Default = null)
{
    public bool IsRequired => !Optional && Default is null;
}

public sealed record SettingInfo(string Name, string Help, string Kind, bool Required, JsonElement? Default, IReadOnlyList<string>? Choices);

/// <summary>A block type as the catalog reports it.</summary>
public sealed record BlockType(string Id, string Title, string Category, string Help, string Plugin, string? File, bool OpenInputs,
                               IReadOnlyList<string>? FileEndings, IReadOnlyList<PortInfo> Inputs, IReadOnlyList<PortInfo> Outputs,
                               IReadOnlyList<SettingInfo> Settings)
{
    private static readonly JsonSerializerOptions Spelling = new() { PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower };

    /// <summary>The folder of plugins that an engine needs for it, unless it is shipped or a file.</summary>
    [JsonIgnore]
    public string? PluginFolder { get; init; }

    /// <summary>The report that it was read from. Two types with the same one have the same pins.</summary>
    [JsonIgnore]
    public string Report { get; private init; } = "";

    public static BlockType From(JsonElement report) => report.Deserialize<BlockType>(Spelling)! with { Report = report.GetRawText() };
}
