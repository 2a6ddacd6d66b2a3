using System.Collections;

namespace VL.Lib.Collections;

public sealed class Spread<T>(T[] items) : IReadOnlyList<T>
{
    public static readonly Spread<T> Empty = new([]);

    public int Count => items.Length;
    public T this[int index] => items[index];

    public ReadOnlyMemory<T> AsMemory() => items;
    public IEnumerator<T> GetEnumerator() => items.AsEnumerable().GetEnumerator();
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

public static class Spread
{
    public static Spread<T> Create<T>(ReadOnlySpan<T> items) => new(items.ToArray());
    public static Spread<T> Create<T>(params T[] items) => new([.. items]);
}
