namespace Heddle.Live;

/// <summary>The nodes of a live patch, and who holds each.</summary>
internal sealed class NodeTable(LivePatch patch)
{
    private readonly Dictionary<string, int> expected = [];
    private readonly Dictionary<string, int> namesGiven = [];
    private readonly List<LiveNode> abandoned = [];
    private int made;

    public List<LiveNode> All { get; } = [];

    public void Expect(string key) => expected[key] = expected.GetValueOrDefault(key) + 1;

    public void Forget(string key)
    {
        if (--expected[key] == 0) expected.Remove(key);
    }

    public T Claim<T>(string key, Action<IReadOnlyList<Diagnostic>>? show) where T : LiveNode, new()
    {
        Forget(key);
        // The oldest first, so that the slices of a loop get their own state back.
        T? node = Abandoned<T>(key);
        if (node is null)
        {
            All.Add(node = new T { Patch = patch, Key = key, Serial = made++ });
            patch.Restructure();
        }
        abandoned.Remove(node);
        node.Board.ShowOn(show);
        return node;
    }

    public void Abandon(LiveNode node)
    {
        node.Board.ShowOn(null);
        node.Abandoned();
        abandoned.Add(node);
    }

    /// <summary>Removes the nodes that nobody holds or is about to.</summary>
    public void Sweep()
    {
        for (int index = abandoned.Count - 1; index >= 0; index--)
        {
            LiveNode node = abandoned[index];
            if (expected.ContainsKey(node.Key)) continue;
            abandoned.RemoveAt(index);
            All.Remove(node);
            node.LeaveEngine();
            node.IsRemoved = true;
            patch.Restructure();
        }
    }

    /// <summary>A name is never given twice, as state would follow it to a stranger.</summary>
    public string NewName(string stem) => $"{stem}_{namesGiven[stem] = namesGiven.GetValueOrDefault(stem) + 1}";

    private T? Abandoned<T>(string key) where T : LiveNode => abandoned.OfType<T>().Where(each => each.Key == key).MinBy(each => each.Serial);
}
