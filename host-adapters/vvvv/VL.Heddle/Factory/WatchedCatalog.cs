using System.Collections.Concurrent;
using System.Collections.Immutable;

namespace VL.Heddle.Factory;

/// <summary>A catalog that tells vvvv when its types change. It lasts as long as the process, as vvvv remakes a factory at each change.</summary>
internal sealed class WatchedCatalog : IObservable<object>
{
    private static readonly ConcurrentDictionary<string, Lazy<WatchedCatalog>> Known = [];
    private static readonly TimeSpan Interval = TimeSpan.FromMilliseconds(500);
    private static ImmutableList<Diagnostic> problems = [];

    private readonly string folder;
    private ImmutableList<IObserver<object>> observers = [];
    private Diagnostic[] ownProblems = [];
    private Catalog? catalog;

    private WatchedCatalog(string folder)
    {
        this.folder = folder;
        Look();
        _ = WatchAsync();
    }

    /// <summary>Of all catalogs. It is another list whenever they change.</summary>
    public static ImmutableList<Diagnostic> Problems => problems;

    public IReadOnlyList<BlockType> Types => catalog?.Types ?? [];

    /// <summary>An empty folder name means the shipped blocks.</summary>
    public static WatchedCatalog Of(string folder) => Known.GetOrAdd(folder, key => new(() => new WatchedCatalog(key))).Value;

    public IDisposable Subscribe(IObserver<object> observer)
    {
        ImmutableInterlocked.Update(ref observers, list => list.Add(observer));
        return new Subscription(this, observer);
    }

    private async Task WatchAsync()
    {
        using var timer = new PeriodicTimer(Interval);
        while (await timer.WaitForNextTickAsync().ConfigureAwait(false))
        {
            if (Look()) observers.ForEach(observer => observer.OnNext(this));
        }
    }

    private bool Look()
    {
        try
        {
            bool changed = catalog?.Refresh() ?? true;
            catalog ??= new Catalog(folder == "" ? null : folder);
            Report(catalog.Problems);
            return changed;
        }
        catch (Exception error) when (error is HeddleException or IOException or UnauthorizedAccessException)
        {
            Report([error.Message]);
            return false;
        }
    }

    private void Report(IReadOnlyList<string> texts)
    {
        if (texts.SequenceEqual(ownProblems.Select(each => each.Text))) return;
        Diagnostic[] old = ownProblems, now = ownProblems = [.. texts.Select(text => new Diagnostic(Severity.Warning, text, text))];
        ImmutableInterlocked.Update(ref problems, list => list.RemoveRange(old).AddRange(now));
    }

    private sealed class Subscription(WatchedCatalog source, IObserver<object> observer) : IDisposable
    {
        public void Dispose() => ImmutableInterlocked.Update(ref source.observers, list => list.Remove(observer));
    }
}
