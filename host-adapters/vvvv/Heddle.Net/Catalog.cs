using System.Text.Json;

namespace Heddle;

/// <summary>
/// The block types that a host offers as nodes: the shipped ones, or else those of the plugins, kernel files and patch
/// files in one folder, which need not exist yet. It needs no GPU.
/// </summary>
public sealed class Catalog : IDisposable
{
    private readonly string? folder;
    private Engine? engine;
    private (string, DateTime)[] jsonFiles = [];

    public Catalog(string? folder = null)
    {
        this.folder = folder is null ? null : Path.GetFullPath(folder);
        Refresh();
    }

    public IReadOnlyList<BlockType> Types { get; private set; } = [];
    /// <summary>Why a file is not among the types.</summary>
    public IReadOnlyList<string> Problems { get; private set; } = [];

    public BlockType this[string id] =>
        Types.FirstOrDefault(type => type.Id == id) ?? throw new HeddleException(Status.NotFound, $"no block type is named \"{id}\"");

    public void Dispose() => engine?.Dispose();

    /// <summary>Looks at the files again, and says whether the types differ.</summary>
    public bool Refresh()
    {
        bool isNew = engine is null, exists = Directory.Exists(folder);
        if (folder is not null && !exists)
        {
            bool hadTypes = Types.Count > 0;
            engine?.Dispose();
            (engine, Types, Problems) = (null, [], []);
            return hadTypes;
        }
        engine ??= new Engine(new() { Device = "none", PluginPaths = folder is null ? [] : [folder] });
        engine.Reload();
        var before = jsonFiles;
        jsonFiles = exists ? [.. Directory.GetFiles(folder!, "*.json").Order().Select(file => (file, File.GetLastWriteTimeUtc(file)))] : [];
        if (!engine.Poll().Events.HasFlag(Events.CodeChanged) && !isNew && before.SequenceEqual(jsonFiles)) return false;

        List<string> problems = [.. engine.Diagnostics().Where(each => each.Severity >= Severity.Warning && each.File != "").Select(each => each.Text)];
        List<BlockType> types = [.. Listed(engine.ReportCatalog()), .. Patches(engine, problems)];
        Problems = problems;
        if (types.Select(type => type.Report).SequenceEqual(Types.Select(type => type.Report))) return false;
        Types = types;
        return true;
    }

    private bool Holds(string? file) =>
        !string.IsNullOrEmpty(file) && Path.GetFullPath(file).StartsWith(Path.TrimEndingDirectorySeparator(folder!) + Path.DirectorySeparatorChar, StringComparison.Ordinal);

    private IEnumerable<BlockType> Listed(JsonElement report)
    {
        var types = report.GetProperty("blocks").EnumerateArray().Select(BlockType.From);
        if (folder is null) return types;
        var own = report.GetProperty("plugins").EnumerateArray()
            .Where(plugin => Holds(plugin.GetProperty("file").GetString())).Select(plugin => plugin.GetProperty("id").GetString()).ToHashSet();
        return types.Where(type => own.Contains(type.Plugin) || Holds(type.File))
            .Select(type => own.Contains(type.Plugin) ? type with { PluginFolder = folder } : type);
    }

    private List<BlockType> Patches(Engine describer, List<string> problems)
    {
        List<BlockType> found = [];
        foreach (var (file, _) in jsonFiles)
        {
            try
            {
                // A kernel's sidecar is JSON too.
                string text = File.ReadAllText(file);
                if (text.Contains("\"heddle\"") && text.Contains("\"blocks\"")) found.Add(BlockType.From(describer.ReportBlockType(file)));
            }
            catch (Exception error) when (error is HeddleException or IOException or UnauthorizedAccessException)
            {
                problems.Add(error.Message);
            }
        }
        return found;
    }
}
