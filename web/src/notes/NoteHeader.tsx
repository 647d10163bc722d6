import { Link } from "wouter";
import { noteAddress } from "../addresses";
import { Header } from "../shell/Frame";
import { titleOf } from "../ui/format";

/** For a page that is about a note, with the way back to it. */
export const NoteHeader = ({ title, path }: { title: string; path?: string }) => (
  <Header title={title} detail={path && titleOf(path)}>
    {path && (
      <Link className="button" href={noteAddress(path)}>
        Open the note
      </Link>
    )}
  </Header>
);
