import { useState, type SubmitEvent } from "react";
import { api } from "../api/client";
import { useGet, usePages } from "../api/queries";
import { act } from "../ui/buttons";
import { Field } from "../ui/fields";
import { Items } from "./Inbox";

export function Research() {
  const [question, setQuestion] = useState("");
  const engine = useGet("/v1/research").data?.name ?? "a search engine";

  function start(event: SubmitEvent) {
    event.preventDefault();
    void act(async () => {
      await api.POST("/v1/research", { body: { question } });
      setQuestion("");
    });
  }

  return (
    <>
      <form className="card asking" onSubmit={start}>
        <Field
          label="What do you want to know?"
          hint={`These words are sent to ${engine}. Hearth reads the pages that it finds, and writes a note with checked quotations.`}
          required
          pattern=".*\S.*"
          maxLength={400}
          value={question}
          onChange={({ target }) => setQuestion(target.value)}
        />
        <button className="primary">Search and write a note</button>
      </form>
      <Items pages={usePages("/v1/inbox", { kind: "research" })} />
    </>
  );
}
