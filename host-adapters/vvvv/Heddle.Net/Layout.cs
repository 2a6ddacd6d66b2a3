using System.Runtime.CompilerServices;

namespace Heddle;

/// <summary>Extents, outermost first. The default has rank 0: one element.</summary>
public readonly struct Shape : IEquatable<Shape>
{
    public const int MaxRank = 6;

    private readonly Extents extents;

    public Shape(ReadOnlySpan<long> given)
    {
        if (given.Length > MaxRank) throw HeddleException.Invalid($"a shape has at most {MaxRank} axes, not {given.Length}");
        Rank = given.Length;
        given.CopyTo(extents);
        if (given.ContainsAnyExceptInRange(0, long.MaxValue)) throw HeddleException.Invalid($"the shape {this} has a negative extent");
    }

    public int Rank { get; }
    public long this[int axis] => extents[..Rank][axis];

    /// <summary>The number of elements, or <see cref="long.MaxValue"/> if there are more.</summary>
    public long Elements
    {
        get
        {
            Int128 product = 1;
            foreach (long extent in extents[..Rank]) product = Int128.Min(product * extent, long.MaxValue);
            return (long)product;
        }
    }

    public bool Equals(Shape other) => extents[..Rank].SequenceEqual(other.extents[..other.Rank]);
    public override bool Equals(object? obj) => obj is Shape other && Equals(other);
    public override int GetHashCode() => HashCode.Combine(Rank, Elements);
    public override string ToString() => $"[{string.Join(", ", extents[..Rank].ToArray())}]";
    public static bool operator ==(Shape left, Shape right) => left.Equals(right);
    public static bool operator !=(Shape left, Shape right) => !left.Equals(right);

    [InlineArray(MaxRank)]
    private struct Extents
    {
        private long first;
    }
}

/// <summary>Dense and row-major. In a counted buffer the first extent is a capacity.</summary>
public readonly record struct Layout(ElementType Type, Shape Shape, bool Counted = false)
{
    public long Bytes => checked(Shape.Elements * Type.Size);

    public override string ToString() => $"{Type} {Shape}{(Counted ? ", counted" : "")}";
}
