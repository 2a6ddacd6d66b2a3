namespace VL.Heddle.Nodes;

/// <summary>Writes the running patch to a file, for "heddle run" or to be used as a node.</summary>
[ProcessNode]
public sealed class SavePatch(NodeContext nodeContext) : IDisposable
{
    private readonly NodeMessages messages = new(nodeContext);

    public void Update(Lib.IO.Path? file, bool save)
    {
        if (!save) return;
        try
        {
            if (file?.ToString() is not { Length: > 0 } path) throw new HeddleException(Status.InvalidArgument, "no file is named");
            nodeContext.Patch().Save(path);
            messages.Show([]);
        }
        catch (HeddleException error)
        {
            messages.Show([new Diagnostic(Severity.Error, error.Message, error.Message)]);
        }
    }

    public void Dispose() => messages.Show([]);
}
