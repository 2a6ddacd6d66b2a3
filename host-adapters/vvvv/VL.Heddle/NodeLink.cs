using VL.Lang;

namespace VL.Heddle;

/// <summary>Ties a vvvv node to its part of the app's patch, by the node's path.</summary>
internal sealed class NodeLink<T> : IDisposable where T : LiveNode, new()
{
    private readonly Lease<T> lease;

    public NodeLink(NodeContext context, string part = "")
    {
        Patch = context.Patch();
        lease = new(Patch, $"{string.Join('/', context.Path.Stack)}#{part}", new NodeMessages(context).Show);
    }

    public LivePatch Patch { get; }

    public T Evaluate() => lease.Evaluate();
    public void Dispose() => lease.Dispose();
}

internal static class AppPatch
{
    /// <summary>The app owns it, not the Engine node, which a hot swap may dispose.</summary>
    public static LivePatch Patch(this NodeContext context) => context.AppHost.Services.GetOrAddService(_ => new LivePatch(), allowToAskParent: false);
}

/// <summary>Colours a node with its diagnostics.</summary>
internal sealed class NodeMessages(NodeContext context)
{
    private readonly List<IDisposable> shown = [];

    public void Show(IReadOnlyList<Diagnostic> diagnostics)
    {
        shown.ForEach(message => message.Dispose());
        shown.Clear();
        // An exported app has no editor, and so no IVLRuntime.
        var runtime = context.AppHost.Services.GetService(typeof(IVLRuntime)) as IVLRuntime;
        foreach (Diagnostic each in diagnostics)
        {
            var severity = each.Severity switch { Severity.Error => MessageSeverity.Error, Severity.Warning => MessageSeverity.Warning, _ => MessageSeverity.Info };
            if (runtime is not null) shown.Add(runtime.AddPersistentMessage(new Message(context.Path.Stack.Peek(), severity, Wording(each))));
            else if (each.Severity >= Severity.Warning) Console.Error.WriteLine($"Heddle: {each.Text}");
        }
    }

    // The node is the place, unless the fault is in a file.
    private static string Wording(Diagnostic each) =>
        each.File != "" ? each.Text
        : each.Port == "" ? each.Message
        : $"{Names.OfPin(each.Port)}{(each.CodeLine > 0 ? $", line {each.CodeLine}" : "")}: {each.Message}";
}
