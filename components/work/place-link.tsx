import { type Place, placeText } from "@/server/protocol/work/place";
import { Name } from "./parts";
import { useScope } from "./scope";

/** Leads to the lines, where the attempt on screen changes that file. `to` is for lines that may have moved. */
export function PlaceLink({ place, to = place }: { place: Place; to?: Place }) {
  const { files, goTo } = useScope();
  const name = <Name text={placeText(place)} />;
  if (!files.has(place.path)) return name;
  return (
    <button
      type="button"
      className="min-w-0 rounded-sm text-left text-accent hover:underline max-md:min-h-11"
      onClick={() => goTo(to)}
    >
      {name}
    </button>
  );
}
