namespace VL.Heddle;

/// <summary>Heddle's names as vvvv spells such things.</summary>
internal static class Names
{
    public static string OfPin(string port) => port == "out" ? "Output" : Words(port, " ");
    public static string OfNode(BlockType type) => Words(type.Id.Split('.')[^1], "");
    public static string OfCategory(BlockType type) => Words(type.Category, "") is { Length: > 0 } name ? $"Heddle.{name}" : "Heddle";

    private static string Words(string name, string between) =>
        string.Join(between, name.Split(['_', '-', ' '], StringSplitOptions.RemoveEmptyEntries).Select(word => char.ToUpperInvariant(word[0]) + word[1..]));
}
