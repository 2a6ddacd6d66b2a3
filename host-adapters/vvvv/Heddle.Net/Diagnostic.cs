namespace Heddle;

/// <summary>Something wrong or worth knowing. <c>Text</c> is the whole line; <c>Message</c> leaves out the place.</summary>
public sealed record Diagnostic(Severity Severity, string Message, string Text, string Block = "", string Port = "")
{
    public string File { get; init; } = "";
    public int Line { get; init; }
    /// <summary>The line in the text of the setting <see cref="Port"/>, from 1; or 0.</summary>
    public int CodeLine { get; init; }

    public override string ToString() => Text;
}

public sealed class HeddleException(Status status, string message) : Exception(message)
{
    public Status Status { get; } = status;

    internal static HeddleException Invalid(string message) => new(Status.InvalidArgument, message);
}
