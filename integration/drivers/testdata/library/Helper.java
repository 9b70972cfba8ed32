public final class Helper {}
